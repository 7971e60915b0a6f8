package migration

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/operation"
)

// Diff asks the provider about migrated state. If it finds no change and the state is stale, the answer is a
// state-only update, since only an Update can hand the program new outputs.
func (l *Layer) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	s, err := l.prepare(ctx, req)
	if err != nil {
		return nil, err
	}
	diff, err := s.compare(req)
	if err != nil {
		return nil, err
	}
	if err := s.vetView(req, diff); err != nil {
		return nil, s.fail(err)
	}
	// Each outcome is noted in the ledger, for the Update that may follow.
	if diff.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE {
		s.note(func(n *operation.Step) { n.StateOnly, n.RealChange = nil, true })
		return diff, s.vetChange(req, diff)
	}
	if err := s.upgradeUnchanged(req); err != nil {
		return nil, err
	}
	id := s.idToStore()
	s.note(func(n *operation.Step) { n.ID = id })
	if !s.isStale() {
		s.note(func(n *operation.Step) { n.StateOnly, n.RealChange, n.Migration = nil, false, nil })
		return diff, nil
	}
	update := s.stateOnlyUpdate()
	s.note(func(n *operation.Step) { n.StateOnly, n.RealChange = update, false })
	// Naming no keys keeps replaceOnChanges from making this a replacement. Without an empty detailed diff, the
	// engine would show how the stored inputs differ from the new ones, as if that were the change.
	return &pulumirpc.DiffResponse{
		Changes: pulumirpc.DiffResponse_DIFF_SOME, HasDetailedDiff: true, Stables: diff.GetStables(),
	}, nil
}

// prepare runs the stages that Diff and Update share, so that the provider sees the same in both.
func (l *Layer) prepare(ctx context.Context, req *pulumirpc.DiffRequest) (*step, error) {
	s, err := l.stepOf(ctx, req)
	if err != nil {
		return nil, err
	}
	return s, s.run(
		s.migrateOutputs,   // the rules, and then a linked provider's upgraders
		s.migrateInputs,    // the rules, and what the schema implies
		s.readForRule,      // the cloud, if a refresh rule asks
		s.takeFromRead,     // what a trial has chosen from a read
		s.followIgnored,    // the paths in ignoreChanges
		s.translateNews,    // kept names, and what Check had to assume
		s.followReferences, // other resources' changed IDs
		s.restoreIgnored,   // ignored values that moved
	)
}

func (l *Layer) stepOf(ctx context.Context, req *pulumirpc.DiffRequest) (*step, error) {
	return l.newStep(ctx, request{
		req.GetUrn(), req.GetId(), req.GetOldInputs(), req.GetOlds(), req.GetNews(), req.GetIgnoreChanges(),
	})
}
