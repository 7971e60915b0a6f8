package checks

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A trial is the first `pulumi up` on the new version, for one resource.
type trial struct {
	*Kit
	stored Stored
	urn    resource.URN // with the new version's type
	schema typeSchema   // of that type
	moved  []movedID    // in its stack
	run    *process
	// baseline runs the bare provider, when it is first asked.
	baseline func() baseline

	program resource.PropertyMap // the inputs that an upgraded program gives
	result  migrate.State        // what the engine would store

	findings []*Finding
	skipped  map[Check]string
}

// newTrial prepares one. Its schema is empty if the new version lacks the type.
func (k *Kit) newTrial(stored Stored, moved []movedID) *trial {
	token := cmp.Or(k.typeNow(stored.URN.Type()), stored.URN.Type())
	t := &trial{
		Kit: k, stored: stored, moved: moved, skipped: map[Check]string{},
		urn:    resource.NewURN(stored.URN.Stack(), stored.URN.Project(), "", token, stored.URN.Name()),
		schema: typeSchema{k.spec, k.spec.Resources[string(token)]},
	}
	t.baseline = sync.OnceValue(t.runBare)
	return t
}

// find keeps the first finding of each check at each path. It keeps every rejection, since one may have an excuse.
func (t *trial) find(f Finding) {
	if isRejection := f.Check == InputsAccepted && f.isSymptom; !t.has(&f) ||
		isRejection && !slices.ContainsFunc(t.findings, f.repeats) {
		f.Resource = t.urn
		t.findings = append(t.findings, &f)
	}
}

func (t *trial) has(f *Finding) bool { return slices.ContainsFunc(t.findings, f.is) }

// finding is the first of a check, or nil.
func (t *trial) finding(check Check) *Finding {
	if i := slices.IndexFunc(t.findings, func(f *Finding) bool { return f.Check == check }); i >= 0 {
		return t.findings[i]
	}
	return nil
}

// failures lists the findings that have no excuse.
func (t *trial) failures() []*Finding {
	return slices.DeleteFunc(slices.Clone(t.findings), func(f *Finding) bool { return f.Excuse != "" })
}

func (t *trial) skip(reason string, checks ...Check) {
	for _, check := range checks {
		t.skipped[check] = cmp.Or(t.skipped[check], reason)
	}
}

// isBehind reports whether the provider's upgraders are to run.
func (t *trial) isBehind() bool {
	version, _ := bridgestate.Version(t.stored.Outputs) // one that is malformed fails the trial
	return version < t.schemaVersion(t.urn.Type())
}

// isAhead reports whether the state has a schema version that the provider's upgraders do not know.
func (t *trial) isAhead() bool {
	version, _ := bridgestate.Version(t.stored.Outputs)
	current, known := t.settings.Upgraders().SchemaVersion(t.ctx, t.urn, migrate.State{})
	return known && version > current
}

func (t *trial) declaredRules() rule.Chain { return t.rules.Lookup(t.urn.Type()).Rules }

// try runs the checks that are about one resource on its own.
func (k *Kit) try(stored Stored, moved []movedID) *trial {
	t := k.newTrial(stored, moved)
	t.run = k.newProcess()
	if k.typeNow(stored.URN.Type()) == "" {
		t.find(Finding{
			Check: Migrates, Problem: "the new schema has no such type",
			Advice: fmt.Sprintf("if it was renamed, give the new type an alias, and `formerly: [%s]` in the rules",
				stored.URN.Type()),
		})
		t.skip("it does not migrate", Checks...)
		return t
	}
	t.checkCurrentShape()
	for _, r := range t.references() {
		// The engine has been through its dependencies by now.
		_, _ = k.newTrial(r.to.Stored, nil).migrated(t.run)
	}
	t.run.events = nil
	if err := t.upgrade(); err != nil {
		t.failToMigrate(err)
		return t
	}
	t.checkOutputs()
	t.checkSecondRun()
	return t
}

// upgrade plays the engine's part.
func (t *trial) upgrade() (err error) {
	inputs, err := t.migratedInputs(t.stored.Inputs)
	if err != nil {
		return err
	}
	t.program = programOf(inputs)
	checked, rejections := t.check(t.run, t.stored.Inputs, t.program)
	if t.run.barrier.panicked != nil && t.config == nil {
		return t.run.barrier.panicked
	}
	if rejections != nil {
		checked = filled(inputs, checked) // with the defaults that Check would have restored
	}
	t.result = migrate.State{ID: t.stored.ID, Inputs: checked, Outputs: t.stored.Outputs}
	t.checkInputs(rejections)

	diff, err := t.diff(t.run, t.stored.State, checked)
	if err != nil || diff.GetChanges() != pulumirpc.DiffResponse_DIFF_SOME {
		return err
	}
	if len(rpc.ReplacingKeys(diff)) == 0 {
		resp, err := t.update(t.run, t.stored.State, checked)
		if len(t.run.barrier.stopped) == 0 {
			t.result.Outputs = decode(resp.GetProperties())
			return err
		}
	}
	// The shim would hand the provider's answer to the engine, and that is not to be had here.
	migrated, err := t.migrated(t.newProcess())
	t.result.Outputs = migrated.Outputs
	t.checkDiff(diff)
	t.skip("the provider has a change to make, and only the cloud knows the result", Idempotent, BareReads)
	return err
}

func (t *trial) failToMigrate(err error) {
	if slices.Contains(t.run.barrier.stopped, "Read") {
		t.skip("a refresh rule needs the cloud", Checks...)
		return
	}
	t.skip("it does not migrate", Checks...)
	message := status.Convert(err).Message()
	f := Finding{Check: Migrates, Path: string(rule.Root(t.mentioned(message))), Problem: message}
	f.isSymptom = !migrator.NamesFix(err)
	switch {
	case t.isAhead() && !f.isSymptom:
		f.Path = bridgestate.MetaKey
	case t.isBehind() && slices.ContainsFunc(t.declaredRules(), rewritesID):
		f.Path, f.Advice = bridgestate.IDKey, "if the upgrader changes the ID too, remove the `rewrite` rule on id"
	}
	t.find(f)
}

func rewritesID(r rule.Rule) bool {
	return r.Kind == rule.Rewrite && rule.Root(r.Path) == bridgestate.IDKey
}

// migrated is the state as the provider is to see it, under its present ID.
func (t *trial) migrated(p *process) (migrate.State, error) {
	state, ids, err := p.layer.Current(t.ctx, operation.Resource{
		URN: t.urn, ID: string(t.stored.ID), Inputs: encode(t.stored.Inputs), Outputs: encode(t.stored.Outputs),
	})
	if len(ids) > 1 {
		state.ID = resource.ID(ids[0])
	}
	return state, err
}

// migratedInputs applies the declared rules, and then those that the schema implies.
func (t *trial) migratedInputs(inputs resource.PropertyMap) (migrated resource.PropertyMap, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a rule panicked: %v", cause)
		}
	}()
	rules, current := t.declaredRules(), t.schemaVersion(t.urn.Type())
	ruleCtx := rule.Context{Stored: rules.StoredVersion(t.stored.Outputs), Current: &current}
	ruled, err := rules.Apply(rule.Inputs, inputs, ruleCtx)
	if err != nil {
		return nil, err
	}
	implied := t.settings.Upgraders().Reshape(t.urn.Type(), value.Plain(ruled.Properties))
	ruled, err = rule.ChainOf(implied).Apply(rule.Inputs, ruled.Properties, rule.Context{})
	return ruled.Properties, err
}

// programOf is some inputs, less what the provider filled in.
func programOf(inputs resource.PropertyMap) resource.PropertyMap {
	return withoutFields(resource.NewProperty(inputs), func(m resource.PropertyMap, key resource.PropertyKey) bool {
		defaults, _ := m[bridgestate.DefaultsKey].V.([]resource.PropertyValue)
		isDefault := slices.ContainsFunc(defaults, resource.NewProperty(string(key)).DeepEquals)
		return isDefault || bridgestate.IsReserved(key)
	}).ObjectValue()
}

// withoutFields leaves some fields out of each object in a value.
func withoutFields(
	v resource.PropertyValue, isLeftOut func(resource.PropertyMap, resource.PropertyKey) bool,
) resource.PropertyValue {
	switch inner := v.V.(type) {
	case *resource.Secret:
		return resource.MakeSecret(withoutFields(inner.Element, isLeftOut))
	case []resource.PropertyValue:
		items := make([]resource.PropertyValue, len(inner))
		for i, item := range inner {
			items[i] = withoutFields(item, isLeftOut)
		}
		return resource.NewProperty(items)
	case resource.PropertyMap:
		kept := resource.PropertyMap{}
		for key, field := range inner {
			if !isLeftOut(inner, key) {
				kept[key] = withoutFields(field, isLeftOut)
			}
		}
		return resource.NewProperty(kept)
	}
	return v
}
