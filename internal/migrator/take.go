package migrator

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// The stages here do nothing outside a trial.

// A Take is the part of a read that is to be stored.
type Take struct {
	// Read has the ID to store, if it has one.
	Read migrate.State
	// Paths has no wildcards. With Whole it is not used.
	Paths []rule.Path
	Whole bool
}

// Into returns outputs with the values of the take. A nil take has none.
func (t *Take) Into(outputs resource.PropertyMap) resource.PropertyMap {
	switch {
	case t == nil:
		return outputs
	case t.Whole:
		return t.Read.Outputs
	}
	return rule.Graft(outputs, t.Read.Outputs, t.Paths)
}

// describe gives the outputs a delta, without which a released bridge hides from its upgraders what left the schema.
func describe(m Migration) Migration {
	if m.extras.Describe == nil || m.Now.Outputs.HasValue(bridgestate.DeltaKey) {
		return m
	}
	m.Now.Outputs = m.extras.Describe(m.Now.Outputs)
	m.outcome.Invisible = true
	return m.because(operation.LacksDelta{})
}

// takeFromRead puts the values of a read into the outputs, before the provider sees them.
func takeFromRead(ctx context.Context, m Migration) (Migration, error) {
	take := m.extras.Take
	if take == nil {
		return m, nil
	}
	before := m.Now.Outputs
	m.Now.Outputs = take.Into(before)
	if id := string(take.Read.ID); id != "" {
		m.outcome.PresentID = id
		m.readID = id
		if !m.isBehind(ctx) { // else an upgrader is still to change it there
			m.Now.Outputs = idsOf(ctx, m).put(m.Now.Outputs, id)
		}
	}
	if changed := value.ChangedKeys(before, m.Now.Outputs); len(changed) > 0 {
		m = withRead(m, changed)
	}
	m.outcome.Invisible = true
	return settle(ctx, m), nil
}

// takeAgain follows [upgradeUnchanged]. An upgrader may erase a value that was taken from a read, or change it a second
// time, so that goes in again if the provider bears it.
func takeAgain(ctx context.Context, m Migration) (Migration, error) {
	take := m.extras.Take
	if take == nil || take.Whole {
		return m, nil
	}
	again := m
	again.Now.Outputs = take.Into(m.Now.Outputs)
	changed := value.VisiblyChangedKeys(m.Now.Outputs, again.Now.Outputs)
	if len(changed) == 0 {
		return m, nil
	}
	if diff, err := compareFully(ctx, again); err != nil || diff.Changes {
		return m, nil
	}
	return withRead(again, changed), nil
}
