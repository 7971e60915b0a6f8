package layer

import (
	"cmp"
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

// Propose makes the proposal that changes nothing, from the engine's requests. The new inputs of diff are not used.
func (l *Layer) Propose(check *pulumirpc.CheckRequest, diff *pulumirpc.DiffRequest) (migrator.Proposal, error) {
	return l.ProposeAfter(&HeldCheck{Request: check}, diff)
}

// A HeldCheck is a Check of the engine's whose consequences wait for the trials of its Diff.
type HeldCheck struct {
	Request *pulumirpc.CheckRequest
	// Answer, if set, is what the engine has got. That is the program's own inputs if the provider refuses those.
	Answer *pulumirpc.CheckResponse

	// exchanges saves the trials from asking the same again.
	exchanges []exchange
}

// HoldCheck answers a Check without failing, and without a trace in the operation. Policies see that answer.
func (l *Layer) HoldCheck(ctx context.Context, req *pulumirpc.CheckRequest) *HeldCheck {
	w := l.newWire()
	w.check = req
	w.remembers = true
	held := &HeldCheck{Request: req, Answer: &pulumirpc.CheckResponse{Inputs: req.GetNews()}}
	given, err := w.decodeRequest(l.checkParts(req))
	if err != nil {
		return held
	}
	if check := l.Migrator.TryCheck(ctx, given, w); check.Answer != nil && check.IsAccepted() {
		held.Answer = checkResponse(req, check)
	}
	held.exchanges = w.exchanges
	return held
}

// ProposeAfter is [Layer.Propose] for a Check that the engine has had an answer to. Where the new inputs of diff are not
// those of the answer, a policy has remedied them, and it will do so again.
func (l *Layer) ProposeAfter(check *HeldCheck, diff *pulumirpc.DiffRequest) (migrator.Proposal, error) {
	w := l.newWire()
	w.check = check.Request
	w.diff = diff
	w.remembers = true
	w.exchanges = check.exchanges
	parts := requestOf(diff)
	parts.news = check.Request.GetNews()
	given, err := w.decodeRequest(parts)
	proposal := migrator.Proposal{Resource: given, Provider: w, Extras: migrator.Extras{Cloud: &migrator.Cloud{}}}
	if err != nil || check.Answer == nil || proto.Equal(check.Answer.GetInputs(), diff.GetNews()) {
		return proposal, err
	}

	answered, answerErr := rpc.Decode(check.Answer.GetInputs())
	remedied, err := rpc.Decode(diff.GetNews())
	proposal.Remedies = resource.PropertyMap{}
	for _, key := range value.ChangedKeys(answered, remedied) {
		proposal.Remedies[key] = remedied[key]
	}
	return proposal, cmp.Or(answerErr, err)
}
