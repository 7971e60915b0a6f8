package migrator

import (
	"context"
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A Plan is the state to store for a resource, and what plain Pulumi will then do with it.
type Plan struct {
	// State has every secret marked, and no kept names.
	State migrate.State
	// Upgraded is the outputs as the provider has them after its upgraders, as far as it shows that.
	Upgraded resource.PropertyMap
	// Stale is false if the stored state needs no migrating.
	Stale bool
	// Read has the outputs that come from the cloud, and Followed the properties that follow another resource's ID.
	Read, Followed []resource.PropertyKey
	IDWasRead      bool
	// NeedsShim is set if the program works only as the shim translates it. It says how plain Pulumi fares.
	NeedsShim error
	// IDChange is what dependents are to know. It is the zero value if the ID stays.
	IDChange operation.IDChange
}

// Accept tells a resource's dependents of the ID in its plan.
func (mg Migrator) Accept(plan Plan) { mg.process.Operation().AddIDChange(plan.IDChange) }

// Plan ends a trial that has no error.
func (t *Trial) Plan(ctx context.Context) (Plan, error) {
	m, inputs, err := withoutRealChanges(ctx, t.Migration, t.Diff)
	if err != nil {
		return Plan{}, brief(err)
	}
	ids := idsOf(ctx, m)
	id := ids.toStore()
	if err := refuseSecretID(ctx, m, id); err != nil {
		return Plan{}, err
	}

	plan := Plan{
		State:    migrate.State{ID: resource.ID(id), Inputs: inputs, Outputs: m.Given.Outputs},
		Upgraded: m.Now.Outputs,
		Stale:    m.isStale() || len(value.ChangedKeys(m.Given.Inputs, m.Now.Inputs)) > 0,
		Read:     m.fromRead, Followed: m.followed, IDWasRead: m.readID != "",
	}
	if m.isStale() {
		plan.State.Outputs = exitOf(m, secrets.Exit{Like: inputs}).marks.Protect(m.Now.Outputs)
	}
	if m.erased != nil {
		plan.Upgraded = m.erased
	}
	if id != m.Given.ID {
		plan.IDChange = ids.migrated(m.Given.ID, id)
	}
	plan.NeedsShim = t.withoutShim(ctx, plan.State)
	return plan, nil
}

// withoutRealChanges finds inputs in which the provider sees no change: the program's, with the stored
// value wherever they differ. Only then does a released binary show its upgraded state. If there are none,
// its upgraders are left for the real update.
func withoutRealChanges(ctx context.Context, start Migration, diff Diff) (Migration, resource.PropertyMap, error) {
	m := start
	if !diff.Changes { // a provider may see no change in an unknown input, but state cannot hold one
		return m, withStoredInputs(m.Now, unknownKeys(m.Now.News)), nil
	}
	const mostRounds = 3
	for range mostRounds {
		roots := slices.Concat(value.Roots(diff.Differing), unknownKeys(m.Now.News))
		if len(roots) == 0 {
			roots = value.ChangedKeys(m.Now.Inputs, m.Now.News)
		}
		news := withStoredInputs(m.Now, roots)
		if len(value.ChangedKeys(m.Now.News, news)) == 0 {
			break
		}
		m.Now.News = news

		var err error
		if diff, err = compareFully(ctx, m); err != nil {
			break
		}
		if !diff.Changes {
			m, err = run(ctx, m, upgradeUnchanged, takeAgain)
			return m, news, err
		}
	}
	return start, start.Now.Inputs, nil
}

func unknownKeys(inputs resource.PropertyMap) (keys []resource.PropertyKey) {
	for key, v := range inputs {
		if v.ContainsUnknowns() {
			keys = append(keys, key)
		}
	}
	return keys
}

// withStoredInputs is the new inputs, with the stored value under some keys.
func withStoredInputs(r Resource, keys []resource.PropertyKey) resource.PropertyMap {
	inputs := r.News.Copy()
	for _, key := range keys {
		delete(inputs, key)
		if r.Inputs.HasValue(key) {
			inputs[key] = r.Inputs[key]
		}
	}
	return inputs
}

// withoutShim makes the Check and Diff that plain Pulumi will make on the planned state, if the shim has
// translated anything that the program gave. It fails if they find more than the trial did.
func (t *Trial) withoutShim(ctx context.Context, planned migrate.State) error {
	m := t.Migration
	if len(m.noted.Substituted) == 0 && !m.noted.Translated && len(m.ignored.moved) == 0 {
		return nil
	}
	bare := Resource{
		URN: m.Now.URN, ID: string(planned.ID), Inputs: planned.Inputs, Outputs: planned.Outputs,
		News: value.Clone(t.Program), IgnoreChanges: m.Given.IgnoreChanges,
	}
	for _, text := range bare.IgnoreChanges {
		if path, err := resource.ParsePropertyPath(text); err == nil {
			path.Reset(bare.Inputs, bare.News)
		}
	}

	checked := m.provider.Validate(ctx, bare)
	err := checked.refusal()
	if err != nil {
		return err
	}
	if bare.News, err = checked.Inputs(); err != nil {
		return err
	}
	bare.News = m.remedied(bare.News)
	diff, err := compareFully(ctx, m.next(bare))
	if err != nil {
		return err
	}

	known := value.Roots(t.Diff.Differing)
	more := slices.DeleteFunc(value.Roots(diff.Differing), func(key resource.PropertyKey) bool {
		return slices.Contains(known, key)
	})
	if len(more) > 0 {
		return errors.New("plain Pulumi would change " + operation.Names(more))
	}
	return nil
}
