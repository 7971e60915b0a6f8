package guard

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
)

// Check marks a resource as not live until its next Diff, since the engine calls Check again before a replacement.
func (l *Layer) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	if urn := resource.URN(req.GetUrn()); l.guards(urn) {
		l.process.Operation().Edit(urn, func(r *operation.Record) { r.Live, r.AwaitsDiff = nil, true })
	}
	return l.ResourceProviderServer.Check(ctx, req)
}

// Diff makes a resource live if it follows a Check and needs no replacement. A Diff alone proves nothing: the
// engine also calls Diff in a refresh, and to find the dependents that a delete-before-replace must delete.
func (l *Layer) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	resp, err := l.ResourceProviderServer.Diff(ctx, req)
	urn := resource.URN(req.GetUrn())
	if !l.guards(urn) {
		return resp, err
	}
	var record operation.Record
	l.process.Operation().Edit(urn, func(r *operation.Record) { record, r.AwaitsDiff = *r, false })
	if record.AwaitsDiff && err == nil && len(rpc.ReplacingKeys(resp)) == 0 {
		ids := record.IDs
		if ids == nil {
			ids = []string{req.GetId()}
		}
		r := operation.Resource{URN: urn, ID: req.GetId(), Inputs: req.GetNews(), Outputs: req.GetOlds()}
		l.markLive(r, l.keysOf(ctx, r, ids), false)
	}
	return resp, err
}

// Create makes a resource live, also if it fails halfway: the engine then stores it too.
func (l *Layer) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	r := operation.Resource{URN: resource.URN(req.GetUrn()), Inputs: req.GetProperties()}
	if req.GetPreview() || !l.guards(r.URN) {
		return l.ResourceProviderServer.Create(ctx, req)
	}
	end, err := l.takeTurn(ctx, r, true)
	if err != nil {
		return nil, err
	}
	defer end()
	resp, err := l.ResourceProviderServer.Create(ctx, req)
	if partial := rpc.PartialFailure(err); partial != nil {
		r.ID, r.Outputs = partial.GetId(), partial.GetProperties()
	} else if err == nil {
		r.ID, r.Outputs = resp.GetId(), resp.GetProperties()
	} else {
		return nil, err
	}
	l.markLive(r, l.keysOf(ctx, r, []string{r.ID}), true)
	l.noteCreated(r)
	return resp, err
}

// Update passes the call on, and then updates the live resource's record, since its ID or identity may have
// changed.
func (l *Layer) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	resp, err := l.ResourceProviderServer.Update(ctx, req)
	urn := resource.URN(req.GetUrn())
	live := l.process.Operation().Record(urn).Live
	if err != nil || req.GetPreview() || live == nil {
		return resp, err
	}
	r := operation.Resource{URN: urn, ID: req.GetId(), Inputs: req.GetNews(), Outputs: resp.GetProperties()}
	keys := live.Keys
	if len(l.entry(urn).Identity.Paths) > 0 || idOutput(r) != idOutput(live.Resource) {
		if state, ids, err := l.migrator.Current(ctx, r); err == nil {
			keys = l.keys(urn, state, ids)
		}
	}
	l.markLive(r, keys, false)
	return resp, nil
}

func idOutput(r operation.Resource) string {
	outputs, _ := rpc.Decode(r.Outputs) // what cannot be read has no ID
	return bridgestate.IDOf(r.URN.Type(), outputs)
}

func (l *Layer) markLive(r operation.Resource, keys []operation.Key, created bool) {
	live := &operation.Live{Resource: r, Process: l.process, Keys: keys, Created: created}
	l.process.Operation().Edit(r.URN, func(record *operation.Record) { record.Live, record.AwaitsDiff = live, false })
}
