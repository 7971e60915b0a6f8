package migration

import (
	"context"
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// upgradeUnchanged gets a released binary's upgraded outputs for a resource in which it has found no change. For a
// linked provider it does nothing. No Update follows a Diff that had no Check, so there the work would be wasted.
func (s *step) upgradeUnchanged(req *pulumirpc.DiffRequest) error {
	if !s.noted.Checked {
		return nil
	}
	sent, err := s.diffRequest(req)
	if err != nil {
		return err
	}
	upgraded, err := callUpgrader(s, func(ctx context.Context) (migrate.State, error) {
		return s.Upgrader.UpgradeUnchanged(ctx, sent)
	})
	s.reportedID = string(upgraded.ID)
	if erases := (OnlyErases{}); errors.As(err, &erases) {
		if s.proposal.Take == nil {
			s.erased = erases.Outputs
			return nil
		}
		upgraded.Outputs, err = erases.Outputs, nil
	}
	switch {
	case errors.Is(err, ErrNeedsRead):
		return s.fail(s.upgradeByReading(req))
	case err != nil || upgraded.Outputs == nil:
		return s.fail(err)
	}
	s.reopen()
	upgraded.ID = resource.ID(s.migration.PresentID)
	if id := s.upstreamID(upgraded.Outputs); id != "" && id != s.upstreamID(s.now.outputs) {
		upgraded.ID = resource.ID(id)
	}
	if err := s.takeUpgraded(s.given.outputs, upgraded); err != nil {
		return s.fail(err)
	}
	if !s.isStale() { // a linked provider has its own reason, such as a new label
		s.addReason("apply the provider's rules")
		s.migration.Invisible = true
	}
	s.settle()
	return nil
}

// upgradeByReading is the fallback for a binary whose previews are of no use.
func (s *step) upgradeByReading(req *pulumirpc.DiffRequest) error {
	read, err := s.readCloud("because " + ErrNeedsRead.Error())
	if err != nil {
		return err
	}
	stored, absent := s.now.outputs, absentPaths(s.now.outputs, read.Outputs)
	misfits := misfitPaths(nil, resource.NewProperty(stored), resource.NewProperty(read.Outputs))
	completed := *s
	completed.now.outputs = rule.Graft(stored, read.Outputs, append(misfits, absent...)).Copy()
	if differing := value.NewsKeys(completed.now.outputs, read.Outputs); len(differing) == 0 {
		// The upgraders have nothing more to do, so the state gets their version. Its delta is for the old one.
		delete(completed.now.outputs, bridgestate.DeltaKey)
		if meta, labelled := read.Outputs[bridgestate.MetaKey]; labelled {
			completed.now.outputs[bridgestate.MetaKey] = meta
		}
	} else {
		// The state stays as the upgraders expect it, and only gains outputs for the program.
		completed.now.outputs = rule.GraftAside(stored, read.Outputs, absent)
		s.emit(operation.Warning("the read also differs in %s. That may be the upgrade or drift, so it is not taken; "+
			"`pulumi refresh --run-program` would take it", names(differing)))
	}
	taken := value.ChangedKeys(stored, completed.now.outputs)
	if len(taken) == 0 {
		return nil
	}
	if diff, err := completed.compare(req); err != nil || diff.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE {
		s.emit(operation.Warning("what the read shows for %s would cause a change, so it is not taken", names(taken)))
		return nil
	}
	s.reopen()
	s.now.outputs = completed.now.outputs
	s.addRead(taken)
	s.settle()
	return nil
}
