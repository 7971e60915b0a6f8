package shim

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/wire"
	"github.com/stateshim/stateshim/migrate"
)

// migratedInputs are stored inputs after the rules.
type migratedInputs struct {
	rule.Result
	stored resource.PropertyMap
	// rules are the declared ones, and then those that the schema implies.
	rules rule.Chain
}

// migrateInputs runs the declared rules on stored inputs, and then whatever the schema implies for
// them and for the other maps.
func (c *call) migrateInputs(stored *structpb.Struct, outputs resource.PropertyMap, others ...resource.PropertyMap) (migratedInputs, error) {
	inputs, err := wire.Decode(stored)
	if err != nil {
		return migratedInputs{}, c.fail(err)
	}
	m, err := contain(c, c.entry.Rules.HasFunc(), func(context.Context) (m migratedInputs, err error) {
		m = migratedInputs{stored: inputs, rules: c.entry.Rules}
		ruleCtx := c.ruleContext()
		ruleCtx.Stored = m.rules.StoredVersion(outputs)
		if m.Result, err = m.rules.Apply(rule.Inputs, inputs, ruleCtx); err != nil || c.Upgrader == nil {
			return m, err
		}
		var implied []migrate.Rule
		for _, properties := range append([]resource.PropertyMap{m.Properties}, others...) {
			for _, r := range c.Upgrader.Reshape(c.entry.Type, plain(properties)) {
				if !slices.ContainsFunc(implied, func(have migrate.Rule) bool { return have.String() == r.String() }) {
					implied = append(implied, r.OnlyInputs())
				}
			}
		}
		if len(implied) == 0 {
			return m, nil
		}
		m.rules = slices.Concat(m.rules, rule.ChainOf(implied))
		if _, err = m.rules.Validate(false); err != nil {
			return m, err
		}
		m.Result, err = m.rules.Apply(rule.Inputs, inputs, ruleCtx)
		return m, err
	})
	if err != nil {
		return m, c.fail(err, inputs, outputs)
	}
	c.warn(m.Warnings)
	return m, nil
}
