package layer

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/migrator"
)

// Diff asks the provider about migrated state. If it finds no change and the state is stale, the answer is a
// state-only update.
func (l *Layer) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	m, _, err := l.prepare(ctx, req)
	if err != nil {
		return nil, forEngine(err)
	}
	decision, err := migrator.Decide(ctx, m)
	resp := AnswerOf(decision.Diff)
	if err != nil || !decision.IsStateOnly {
		return resp, redacted(ctx, m, err)
	}

	// Naming no keys keeps replaceOnChanges from making this a replacement. Without an empty detailed diff, the
	// engine would show how the stored inputs differ from the new ones, as if that were the change.
	return &pulumirpc.DiffResponse{
		Changes: pulumirpc.DiffResponse_DIFF_SOME, HasDetailedDiff: true, Stables: resp.GetStables(),
	}, nil
}

// AnswerOf is a diff as the engine is to see it.
func AnswerOf(diff migrator.Diff) *pulumirpc.DiffResponse {
	resp, _ := diff.Answer.(*pulumirpc.DiffResponse)
	return resp
}

func (l *Layer) prepare(ctx context.Context, req *pulumirpc.DiffRequest) (migrator.Migration, *wire, error) {
	w := l.newWire()
	w.diff = req
	w.check = l.process.Operation().Record(resource.URN(req.GetUrn())).Step.CheckRequest
	m, err := l.begin(w, requestOf(req))
	if err == nil {
		m, err = migrator.Prepare(ctx, m)
	}
	return m, w, err
}
