package checks

import (
	"cmp"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/migrate"
)

// A target is one stored resource, as the provider under test knows it.
type target struct {
	kit    *Kit
	stored Stored
	urn    resource.URN // with the new version's type
	schema typeSchema   // of that type; empty if the new version lacks it
	moved  []movedID    // in its stack
}

func newTarget(k *Kit, stored Stored, moved []movedID) target {
	token := cmp.Or(k.typeNow(stored.URN.Type()), stored.URN.Type())
	return target{
		kit: k, stored: stored, moved: moved,
		urn:    resource.NewURN(stored.URN.Stack(), stored.URN.Project(), "", token, stored.URN.Name()),
		schema: typeSchema{k.spec, k.spec.Resources[string(token)]},
	}
}

// with is the same resource in another state.
func (t target) with(stored Stored) target {
	t.stored = stored
	return t
}

// withRules is the same resource under a provider that has more rules. It fails if there are none, or if the provider
// would not start with them.
func (t target) withRules(rules rule.Chain) (_ target, ok bool) {
	t.kit = t.kit.withRules(t.urn.Type(), rules)
	return t, t.kit != nil
}

func (t target) declaredRules() rule.Chain { return t.kit.rules.Lookup(t.urn.Type()).Rules }

// isBehind reports whether the provider's upgraders are to run.
func (t target) isBehind() bool {
	version, _ := bridgestate.Version(t.stored.Outputs) // one that is malformed fails the trial
	return version < t.kit.schemaVersion(t.urn.Type())
}

// isAhead reports whether the state has a schema version that the provider's upgraders do not know.
func (t target) isAhead() bool {
	version, _ := bridgestate.Version(t.stored.Outputs)
	current, known := t.kit.settings.Upgraders().SchemaVersion(t.kit.ctx, t.urn, migrate.State{})
	return known && version > current
}
