package migration

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// These stages do nothing outside a trial.

// describe gives the outputs a delta, without which a released bridge hides from its upgraders what left the schema.
func (s *step) describe() {
	if s.proposal.Describe == nil || s.now.outputs.HasValue(bridgestate.DeltaKey) {
		return
	}
	s.now.outputs = s.proposal.Describe(s.now.outputs)
	s.addReason("show the provider all that is stored")
	s.migration.Invisible = true
}

// takeFromRead puts the values of a read into the outputs, before the provider sees them.
func (s *step) takeFromRead() error {
	take := s.proposal.Take
	if take == nil {
		return nil
	}
	s.reopen()
	before := s.now.outputs
	s.now.outputs = take.Into(before)
	if id := string(take.Read.ID); id != "" {
		s.migration.PresentID, s.readID = id, id
		if !s.providerWillUpgrade() { // else an upgrader is still to change it there
			s.now.outputs = s.withID(s.now.outputs, id)
		}
	}
	if changed := value.ChangedKeys(before, s.now.outputs); len(changed) > 0 {
		s.addRead(changed)
	}
	s.migration.Invisible = true
	s.settle()
	return nil
}

// upgradeAndRetake is [step.upgradeUnchanged] in a trial. An upgrader may erase a value that was taken from a read, or
// change it a second time, so that goes in again if the provider bears it.
func (s *step) upgradeAndRetake(req *pulumirpc.DiffRequest) error {
	if err := s.upgradeUnchanged(req); err != nil || s.proposal.Take == nil || s.proposal.Take.Whole {
		return err
	}
	again := *s
	again.now.outputs = s.proposal.Take.Into(s.now.outputs)
	changed := value.NewsKeys(s.now.outputs, again.now.outputs)
	if len(changed) == 0 {
		return nil
	}
	if diff, err := again.decide(req); err == nil && diff.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE {
		s.now.outputs = again.now.outputs
		s.addRead(changed)
	}
	return nil
}
