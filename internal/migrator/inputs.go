package migrator

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// migrateInputs runs the declared rules on the stored inputs, and then those that the schema implies.
func migrateInputs(ctx context.Context, m Migration) (Migration, error) {
	ruleCtx := inputContext(ctx, m)
	ruled, err := m.apply(ctx, m.entry.Rules, rule.Inputs, m.Given.Inputs, ruleCtx)
	if err != nil {
		return m, err
	}
	implied, err := impliedRules(ctx, m, ruled.Properties, ruleCtx)
	if err != nil {
		return m, err
	}
	if len(implied) > 0 {
		m.inputRules = slices.Concat(m.entry.Rules, rule.ChainOf(implied))
		if _, err := m.inputRules.Validate(false); err != nil {
			return m, err
		}
		if ruled, err = m.apply(ctx, m.inputRules, rule.Inputs, m.Given.Inputs, ruleCtx); err != nil {
			return m, err
		}
	}
	m.warn(ctx, ruled.Warnings)
	m.ruledInputs = ruled
	m.Now.Inputs = ruled.Properties
	return m, nil
}

func inputContext(ctx context.Context, m Migration) rule.Context {
	ruleCtx := m.ruleContext(ctx)
	ruleCtx.Stored = m.entry.Rules.StoredVersion(m.Given.Outputs)
	return ruleCtx
}

// impliedRules asks what has become of the names and shapes that state really has: the stored inputs, the
// outputs that are ignored, and new inputs that no Check has seen, which may be stored ones.
func impliedRules(
	ctx context.Context, m Migration, ruledInputs resource.PropertyMap, ruleCtx rule.Context,
) ([]migrate.Rule, error) {
	samples := []resource.PropertyMap{ruledInputs}
	others := []resource.PropertyMap{ignoredOutputs(m.Given)}
	if !m.noted.Checked && m.Given.ID != "" {
		others = append(others, m.Given.News)
	}
	for _, other := range others {
		if len(other) == 0 {
			continue
		}
		ruled, err := m.apply(ctx, m.entry.Rules, rule.Inputs, other, ruleCtx)
		if err != nil {
			return nil, err
		}
		samples = append(samples, ruled.Properties)
	}

	s := m.subject
	return contain(ctx, s, false, func(context.Context) (implied []migrate.Rule, _ error) {
		for _, sample := range samples {
			if len(sample) == 0 {
				continue
			}
			for _, r := range s.Upgrader.Reshape(s.entry.Type, plain(sample)) {
				if !slices.ContainsFunc(implied, func(have migrate.Rule) bool { return have.String() == r.String() }) {
					implied = append(implied, r.OnlyInputs())
				}
			}
		}
		return implied, nil
	})
}

// translateNews prepares the new inputs of a Diff or an Update. They are not always checked inputs: refresh,
// and the search for dependents before a delete-before-replace, pass stored ones. Left alone, those would
// look like a change.
func translateNews(ctx context.Context, m Migration) (Migration, error) {
	m, err := confirmAssumption(ctx, m)
	if err != nil {
		return m, err
	}
	areStored := !m.noted.Checked && sameWhereKnown(m.Given.Inputs, m.Given.News)
	var ruleCtx rule.Context
	if areStored {
		ruleCtx = inputContext(ctx, m)
	}
	ruled, err := m.apply(ctx, m.inputRules, rule.Inputs, m.Now.News, ruleCtx)
	if err != nil {
		return m, err
	}
	m.Now.News = ruled.Properties
	if areStored {
		m = followUpgraded(m)
	}
	return m, nil
}

// sameWhereKnown reports whether news is stored, but for top-level values that are unknown.
func sameWhereKnown(stored, news resource.PropertyMap) bool {
	for key, v := range news {
		if old, present := stored[key]; !present || !value.Equal(old, v) && !v.ContainsUnknowns() {
			return false
		}
	}
	return len(news) == len(stored)
}

// followUpgraded gives stored inputs that stand in for new ones the values that an upgrader made of
// them. Upgraders never see inputs, so only the outputs have those.
func followUpgraded(m Migration) Migration {
	var edits []rule.Assignment
	for _, key := range m.outcome.Upgraded {
		given := m.Now.News[key]
		movedHere := value.IsNull(given) && holdsMovedInput(m, key)
		changedHere := !value.IsNull(given) && value.Equal(given, m.Given.Outputs[key])
		if movedHere || changedHere {
			edits = append(edits, rule.Assignment{Path: rule.Path{string(key)}, Value: m.Now.Outputs[key]})
		}
	}
	m.Now.Inputs = rule.Edit(m.Now.Inputs, edits)
	m.Now.News = rule.Edit(m.Now.News, edits)
	return m
}

// holdsMovedInput reports whether an output has what some stored input gave under another name.
func holdsMovedInput(m Migration, output resource.PropertyKey) bool {
	return slices.ContainsFunc(value.Moves(m.Given.Outputs, m.Now.Outputs), func(move value.Move) bool {
		_, isInput := m.Now.Inputs[move.From]
		return isInput && move.To == output
	})
}
