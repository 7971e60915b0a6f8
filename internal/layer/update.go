package layer

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rpc"
)

// Update answers a state-only update itself, and gives any other to the provider with migrated state.
func (l *Layer) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	isRetry := l.process.Export != nil && l.process.Export.AwaitsRetry(resource.URN(req.GetUrn()), req.GetId())
	if m, announced := l.announcedByDiff(req); announced != nil && !isRetry {
		return l.updateState(ctx, m, req, announced)
	}

	m, w, err := l.prepare(ctx, rpc.AsDiff(req))
	if err != nil {
		return nil, forEngine(err)
	}
	if !isRetry {
		update, err := migrator.UnannouncedUpdate(ctx, m)
		if err != nil {
			return nil, redacted(ctx, m, err)
		}
		if update != nil {
			return l.updateState(ctx, m, req, update)
		}
	}
	return l.updateCloud(ctx, m, w, req)
}

// PreviewTrial gives the provider a previewed Update of the engine's, with the state and the inputs of a trial.
func (l *Layer) PreviewTrial(
	ctx context.Context, trial *migrator.Trial, req *pulumirpc.UpdateRequest,
) (*pulumirpc.UpdateResponse, error) {
	return l.updateCloud(ctx, trial.Migration, l.newWire(), req)
}

func (l *Layer) updateCloud(
	ctx context.Context, m migrator.Migration, w *wire, req *pulumirpc.UpdateRequest,
) (*pulumirpc.UpdateResponse, error) {
	req = rpc.Copy(req)
	retype(&req.Urn, &req.Type, m.Now.URN)
	req.Id = m.Now.ID
	req.IgnoreChanges = m.Now.IgnoreChanges
	fields := rpc.Fields{&req.OldInputs: m.Now.Inputs, &req.Olds: m.Now.Outputs, &req.News: m.Now.News}
	if err := m.Fail(w.encode(fields)); err != nil {
		return nil, forEngine(err)
	}
	if err := migrator.VetUpdate(ctx, m); err != nil {
		return nil, forEngine(err)
	}

	resp, err := l.sendUpdate(ctx, req)
	succeeded := err == nil
	if succeeded { // after a failure, an onError hook may have the engine try again
		m.End()
	}
	return rpc.EditState(resp, redacted(ctx, m, err), func(outputs, _ **structpb.Struct) {
		*outputs = rpc.Edited(*outputs, func(updated resource.PropertyMap) resource.PropertyMap {
			if succeeded {
				migrator.NoteUpdate(ctx, m, updated)
			}
			return migrator.ExitOfAnswer(ctx, m).Outputs(updated)
		})
	})
}

func (l *Layer) sendUpdate(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	if req.GetPreview() && l.standsInForPreviews.Load() {
		return &pulumirpc.UpdateResponse{Properties: req.GetNews()}, nil
	}
	return l.next().Update(ctx, req)
}
