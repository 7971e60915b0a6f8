package shim

import (
	"context"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
	"github.com/stateshim/stateshim/migrate"
)

// storedState is a resource as the engine sent it.
type storedState struct {
	id              string
	inputs, outputs *structpb.Struct
}

// A migration is what becomes of stored state. It never changes once made.
type migration struct {
	urn           resource.URN
	stored        storedState
	storedOutputs resource.PropertyMap
	weight        int

	id        string               // the ID that the provider is given
	presentID string               // the ID that a Read would give
	outputs   resource.PropertyMap // without kept names
	// touched means that the provider must be given other outputs than are stored.
	touched bool
	// reasons says why the state is stale; it is empty if it is not.
	reasons []string
	// upgraded lists the outputs that an upgrader changed, where we cannot see how.
	upgraded []resource.PropertyKey
	refresh  *rule.Rule
	// read means that the outputs come from the cloud.
	read bool
}

// decoded returns a copy of m that has its outputs, which are left out where nothing could change them.
func (m migration) decoded() (_ *migration, err error) {
	if m.outputs == nil {
		m.storedOutputs, err = wire.Decode(m.stored.outputs)
		m.outputs = m.storedOutputs
	}
	return &m, err
}

func (s *shim) schemaVersion(token tokens.Type) *int {
	if s.Upgrader != nil {
		if version, ok := s.Upgrader.SchemaVersion(token); ok {
			return &version
		}
	}
	return nil
}

func (c *call) ruleContext() rule.Context {
	if !c.entry.Rules.NeedsVersion() {
		return rule.Context{}
	}
	if c.Probe != nil {
		return rule.Context{Current: c.probedVersion()}
	}
	return rule.Context{Current: c.schemaVersion(c.entry.Type)}
}

// providerURN is the resource's URN with the type that the provider knows.
func (c *call) providerURN() resource.URN {
	if !c.urn.IsValid() || c.urn.Type() == c.entry.Type {
		return c.urn
	}
	parents := strings.TrimSuffix(string(c.urn.QualifiedType()), string(c.urn.Type()))
	return resource.NewURN(c.urn.Stack(), c.urn.Project(), tokens.Type(strings.TrimSuffix(parents, "$")), c.entry.Type, c.urn.Name())
}

// migrate runs the rules and the upgrader on stored outputs, once for as long as it is remembered.
func (c *call) migrate(stored storedState) (*migration, error) {
	if m := c.memory.cached(c.urn, stored); m != nil {
		return m, nil
	}
	if len(c.entry.Rules) == 0 && c.Upgrader == nil {
		c.ids.add(stored.id, stored.outputs.GetFields()[value.IDKey].GetStringValue())
		return &migration{urn: c.urn, stored: stored, id: stored.id}, nil
	}
	outputs, err := wire.Decode(stored.outputs)
	if err != nil {
		return nil, c.fail(err)
	}
	m, err := contain(c, c.entry.Rules.HasFunc(), func(context.Context) (*migration, error) {
		m := &migration{urn: c.urn, stored: stored, storedOutputs: outputs}
		return m, c.migrateOutputs(m)
	})
	if err != nil {
		inputs, _ := wire.Decode(stored.inputs) // only for its secrets
		return nil, c.fail(err, outputs, inputs)
	}
	if m.touched {
		c.memory.store(m)
	}
	return m, nil
}

func (c *call) migrateOutputs(m *migration) error {
	rules, ruleCtx := c.entry.Rules, c.ruleContext()
	ruleCtx.ID = m.stored.id
	ruled, err := rules.Apply(rule.Outputs, m.storedOutputs, ruleCtx)
	if err != nil {
		return err
	}
	c.warn(ruled.Warnings)
	m.id, m.outputs, m.touched, m.refresh = ruled.ID, ruled.Properties, len(ruled.Changes) > 0, ruled.Refresh

	basis, reasons, persist := m.storedOutputs, []string(nil), rule.Relabels(ruled.Changes)
	unruled := !m.touched
	if m.touched || rules.Keeps() {
		toStore := rules.WithKept(m.outputs)
		if differing := value.ChangedKeys(m.storedOutputs, toStore); len(differing) > 0 || persist {
			if reasons = rule.Summary(ruled.Changes); len(reasons) == 0 {
				reasons = []string{"restore the deprecated " + names(differing)}
			}
		} else {
			basis, unruled = m.outputs, true // the rules only set kept names aside
			if exposed := exposedKeys(m.storedOutputs, toStore); len(exposed) > 0 {
				persist, reasons = true, []string{"make " + names(exposed) + " secret"}
				c.log(diag.Warning, names(exposed)+" is stored in plain text, and is secret under its other name. If additionalSecretOutputs "+
					"lists one, it must list both. The stack's history still holds the value, so rotate it")
			}
		}
	}
	presentID := m.id
	if id, _ := m.outputs[value.IDKey].V.(string); id != "" {
		presentID = id
	}
	if c.Upgrader != nil {
		before := m.outputs
		if presentID, err = c.upgrade(m, basis, unruled); err != nil {
			return err
		}
		if len(m.upgraded) > 0 {
			reasons = append(reasons, "upgrade "+names(m.upgraded))
		}
		if c.VersionUpdates && m.touched {
			from, _ := value.Version(before)
			if to, _ := value.Version(m.outputs); from != to {
				persist, reasons = true, append(reasons, fmt.Sprintf("schema version %d to %d", from, to))
			}
		}
	}
	m.presentID = presentID
	c.ids.add(m.stored.id, presentID)
	// Upstream may undo what a rule did. Storing that again and again would never end.
	if len(reasons) > 0 && (persist || len(value.ChangedKeys(m.storedOutputs, rules.WithKept(m.outputs))) > 0) {
		m.reasons = reasons
	}
	return nil
}

// upgrade runs the upgrader on m, and returns the resource's present ID. basis is what m had before the
// rules, if they changed anything that upstream has.
func (c *call) upgrade(m *migration, basis resource.PropertyMap, unruled bool) (string, error) {
	before := m.outputs
	state := migrate.State{ID: resource.ID(m.id), Outputs: plain(before)}
	stored := state
	if unruled {
		if glancer, ok := c.Upgrader.(settings.Glancer); ok {
			if id, current := glancer.Glance(c.entry.Type, state); current {
				return string(id), nil
			}
		}
	} else {
		stored = migrate.State{ID: resource.ID(m.stored.id), Outputs: plain(basis)}
	}
	result, err := contain(c, true, func(ctx context.Context) (migrate.State, error) {
		return c.Upgrader.Upgrade(settings.WithReporter(ctx, func(severity diag.Severity, message string) {
			c.log(severity, value.SecretsOf(m.storedOutputs, before).Redact(message))
		}), c.providerURN(), stored, state)
	})
	if err != nil {
		return "", quoting{err, before}
	}
	if result.Outputs == nil {
		return string(result.ID), nil
	}
	after := value.FollowSecrets(before, result.Outputs)
	m.upgraded = value.NewsKeys(before, after)
	for _, key := range m.upgraded {
		ruledToo := !value.Equal(basis[key], before[key]) && !value.IsBlank(before[key])
		if ruledToo && (key == value.IDKey || value.IsBlank(after[key])) {
			return "", &rule.Error{
				Problem: fmt.Sprintf("both a rule and the provider's own upgrader change %s", key),
				Fix:     "The provider must remove that rule, or narrow it with `only: inputs`.",
			}
		}
	}
	// The rules get a look at what the upgrader made now, or they would cause a second update later.
	ruleCtx := c.ruleContext()
	again, err := c.entry.Rules.Apply(rule.Outputs, after, ruleCtx)
	if err != nil {
		return "", err
	}
	if rule.Relabels(again.Changes) {
		return "", &rule.Error{
			Problem: "a schemaVersion rule also matches upgraded state, so upgraders would run twice",
			Fix:     "The provider must narrow that rule's `when`.",
		}
	}
	m.outputs, m.touched = again.Properties, true
	if result.ID != "" {
		m.id = string(result.ID)
	}
	return m.id, nil
}

func plain(m resource.PropertyMap) resource.PropertyMap {
	if m.ContainsSecrets() {
		return value.Plain(m)
	}
	return m
}

func (c *call) warn(warnings []string) {
	for _, warning := range warnings {
		c.log(diag.Warning, warning)
	}
}

func names(keys []resource.PropertyKey) string {
	const most = 6
	shown := make([]string, 0, most+1)
	for _, key := range keys[:min(len(keys), most)] {
		shown = append(shown, string(key))
	}
	if len(keys) > most {
		shown = append(shown, fmt.Sprintf("%d more", len(keys)-most))
	}
	return strings.Join(shown, ", ")
}

// fields pairs fields of a request with their new properties.
type fields = map[**structpb.Struct]resource.PropertyMap

func encodeInto(assignments fields) error {
	for field, properties := range assignments {
		encoded, err := wire.Encode(properties)
		if err != nil {
			return err
		}
		*field = encoded
	}
	return nil
}
