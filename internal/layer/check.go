package layer

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
)

// Check migrates the old inputs, translates the new ones, and asks the provider.
func (l *Layer) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	w := l.newWire()
	w.check = req
	m, err := l.begin(w, l.checkParts(req))
	if err != nil {
		return nil, forEngine(err)
	}
	m, check, err := migrator.CheckProgram(ctx, m)
	if err != nil {
		return nil, forEngine(err)
	}
	l.process.Operation().Edit(m.Given.URN, func(r *operation.Record) {
		if r.Step.Assumption != nil {
			r.Step.CheckRequest = req
		}
	})

	resp := checkResponse(req, check)
	if l.legacyDiff && check.IsAccepted() && proto.Equal(req.GetOlds(), resp.GetInputs()) {
		return resp, forEngine(migrator.RefuseSkippedDiff(ctx, m))
	}
	return resp, forEngine(check.Err)
}

func (l *Layer) checkParts(req *pulumirpc.CheckRequest) request {
	parts := request{urn: req.GetUrn(), inputs: req.GetOlds(), news: req.GetNews()}
	if l.legacyDiff || l.hasRules(resource.URN(req.GetUrn())) {
		parts.outputs = rpc.OldOutputs(req) // only newer engines send them
	}
	return parts
}

func (l *Layer) hasRules(urn resource.URN) bool {
	return urn.IsValid() && len(l.process.Rules.Load().Lookup(urn.Type()).Rules) > 0
}

func checkResponse(req *pulumirpc.CheckRequest, check migrator.Check) *pulumirpc.CheckResponse {
	resp, wasAsked := check.Answer.(*pulumirpc.CheckResponse)
	if !wasAsked {
		resp = &pulumirpc.CheckResponse{Inputs: req.GetNews()}
		for _, r := range check.Rejections {
			resp.Failures = append(resp.Failures, &pulumirpc.CheckFailure{Property: r.Property, Reason: r.Reason})
		}
	}
	if check.WithKept != nil {
		resp = rpc.Copy(resp)
		resp.Inputs = rpc.Edited(resp.GetInputs(), check.WithKept)
	}
	return resp
}
