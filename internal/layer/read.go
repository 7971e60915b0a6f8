package layer

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
)

// Read gives the provider migrated state. An import has no state, and so nothing to migrate.
func (l *Layer) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	w := l.newWire()
	m, err := l.begin(w, request{
		urn: req.GetUrn(), id: req.GetId(), inputs: req.GetInputs(), outputs: req.GetProperties(),
	})
	hasState := len(m.Given.Outputs) > 0
	if err == nil && hasState {
		m, err = migrator.Stored(ctx, m)
	}
	if err != nil {
		return nil, forEngine(err)
	}

	req = rpc.Copy(req)
	retype(&req.Urn, &req.Type, m.Now.URN)
	req.Id = m.Now.ID
	if err := w.encode(rpc.Fields{&req.Inputs: m.Now.Inputs, &req.Properties: m.Now.Outputs}); err != nil {
		return nil, forEngine(m.Fail(err))
	}
	resp, err := l.next().Read(ctx, req)
	m.End()
	if hasState && err == nil {
		if err := migrator.NoteRead(ctx, m, resp.GetId()); err != nil {
			return nil, forEngine(err)
		}
		flag := resp.GetRefreshBeforeUpdate()
		l.process.Operation().Edit(m.Given.URN, func(r *operation.Record) { r.RefreshBeforeUpdate = &flag })
	}

	exit := migrator.ExitOfAnswer(ctx, m)
	return rpc.EditState(resp, redacted(ctx, m, err), func(outputs, inputs **structpb.Struct) {
		var toStore resource.PropertyMap
		*outputs = rpc.Edited(*outputs, func(read resource.PropertyMap) resource.PropertyMap {
			toStore = exit.Outputs(read)
			migrator.NoteReadOutputs(m, toStore)
			return toStore
		})
		*inputs = rpc.Edited(*inputs, func(read resource.PropertyMap) resource.PropertyMap {
			return exit.ReadInputs(read, toStore)
		})
	})
}
