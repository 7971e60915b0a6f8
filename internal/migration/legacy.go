package migration

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// refuseSkippedDiff stops an operation in which the engine would leave stale state as it is. With
// PULUMI_ENABLE_LEGACY_DIFF it makes no Diff where the inputs are equal, and only a Diff can start a migration.
func (s *step) refuseSkippedDiff(req *pulumirpc.CheckRequest, resp *pulumirpc.CheckResponse) error {
	if len(s.given.inputs)+len(s.given.outputs) == 0 || !proto.Equal(req.GetOlds(), resp.GetInputs()) {
		return nil
	}
	const problem = "PULUMI_ENABLE_LEGACY_DIFF keeps the engine from asking about a resource whose inputs are the same"
	stale, known := s.wouldBeStale(req, resp)
	switch {
	case stale || !known && len(s.entry.Rules) > 0:
		return s.fail(&rule.Error{Problem: problem, Fix: "Unset that variable for one `pulumi up`."})
	case !known:
		s.emit(operation.Warning("%s, so stale state would not be migrated; unset it after an upgrade", problem))
	}
	return nil
}

// wouldBeStale makes the Diff that the engine skips. That takes the outputs, which only newer engines
// send to Check, and for an upgrader the ID in them.
func (s *step) wouldBeStale(req *pulumirpc.CheckRequest, resp *pulumirpc.CheckResponse) (stale, known bool) {
	id := bridgestate.IDOf(s.urn.Type(), s.given.outputs)
	if s.given.outputs == nil || id == "" {
		changedKeys := value.ChangedKeys(s.given.outputs, s.entry.Rules.WithKept(s.now.outputs))
		return len(changedKeys) > 0, s.given.outputs != nil
	}
	_, err := s.Diff(s.ctx, &pulumirpc.DiffRequest{
		Id: id, Urn: req.GetUrn(), Name: req.GetName(), Type: req.GetType(),
		Olds: s.request.outputs, OldInputs: req.GetOlds(), News: resp.GetInputs(),
	})
	noted := s.operation.Record(s.urn).Step
	return err != nil || noted.StateOnly != nil || noted.Migration != nil && len(noted.Migration.Reasons) > 0, true
}
