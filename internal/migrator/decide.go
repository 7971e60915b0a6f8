package migrator

import (
	"context"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/secrets"
)

// A Decision is what a Diff comes to.
type Decision struct {
	// Diff is the provider's answer on migrated state.
	Diff Diff
	// IsStateOnly means that the provider finds no change, and that the state is stale. Only an Update can hand the
	// program new outputs, so the engine must be told of one.
	IsStateOnly bool
}

// Decide asks the provider about a prepared migration. It notes the outcome in the ledger, for the Update that may
// follow.
func Decide(ctx context.Context, m Migration) (Decision, error) {
	diff, err := compare(ctx, m)
	if err != nil {
		return Decision{}, err
	}
	if err := vetView(ctx, m, diff); err != nil {
		return Decision{}, m.Fail(err)
	}
	if diff.Changes {
		m.note(func(n *operation.Step) {
			n.StateOnly = nil
			n.RealChange = true
		})
		return Decision{Diff: diff}, m.Fail(vetChange(ctx, m, diff))
	}

	if m, err = run(ctx, m, upgradeUnchanged); err != nil {
		return Decision{}, err
	}
	id := idsOf(ctx, m).toStore()
	var update *operation.StateOnly
	if m.isStale() {
		update = stateOnlyUpdate(ctx, m)
	}
	m.note(func(n *operation.Step) {
		n.ID = id
		n.StateOnly = update
		n.RealChange = false
		if update == nil {
			n.Migration = nil
		}
	})
	return Decision{Diff: diff, IsStateOnly: update != nil}, nil
}

// UnannouncedUpdate is the state-only update of a prepared migration that no Diff has announced; nil if the update is
// a real one. The provider's Update would reach the cloud even if nothing differs.
func UnannouncedUpdate(ctx context.Context, m Migration) (*operation.StateOnly, error) {
	if !m.isStale() || m.noted.RealChange {
		return nil, nil
	}
	if diff, err := compare(ctx, m); err != nil || diff.Changes {
		return nil, err
	}
	return stateOnlyUpdate(ctx, m), nil
}

func stateOnlyUpdate(ctx context.Context, m Migration) *operation.StateOnly {
	return &operation.StateOnly{
		News:    m.Given.News,
		Outputs: exitOf(m, secrets.Exit{Like: m.Now.News}).Outputs(m.Now.Outputs),
		Event:   operation.Migrated{Reasons: m.reasons, ID: idNotice(ctx, m)},
	}
}

// compare asks the provider's Diff. If that leaves the answer to the engine, the engine would compare the unmigrated
// inputs, so the migrated ones are compared here.
func compare(ctx context.Context, m Migration) (Diff, error) {
	if m.isTranslated() || m.isStale() {
		return compareFully(ctx, m)
	}
	return m.provider.Diff(ctx, m.Now)
}

// compareFully is [compare] with no answer left to the engine.
func compareFully(ctx context.Context, m Migration) (Diff, error) {
	diff, err := m.provider.Diff(ctx, m.Now)
	if err == nil && diff.ByInputs != nil {
		return diff.ByInputs(), nil
	}
	return diff, err
}
