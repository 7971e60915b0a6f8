package layer

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rpc"
)

// Create has nothing to migrate. It takes kept names out of the inputs, and puts them in the outputs.
func (l *Layer) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	w := l.newWire()
	m, err := l.begin(w, request{urn: req.GetUrn(), news: req.GetProperties()})
	if err != nil {
		return nil, forEngine(err)
	}
	m.End()
	m, hasKeptNames, err := migrator.WithoutKeptNames(ctx, m)
	if err != nil {
		return nil, forEngine(err)
	}
	if !hasKeptNames {
		return l.sendCreate(ctx, req)
	}

	req = rpc.Copy(req)
	retype(&req.Urn, &req.Type, m.Now.URN)
	if err := w.encode(rpc.Fields{&req.Properties: m.Now.News}); err != nil {
		return nil, forEngine(m.Fail(err))
	}
	resp, err := l.sendCreate(ctx, req)
	return rpc.EditState(resp, err, func(outputs, _ **structpb.Struct) {
		*outputs = rpc.Edited(*outputs, migrator.ExitOfCreate(m).Outputs)
	})
}

func (l *Layer) sendCreate(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	if req.GetPreview() && l.standsInForPreviews.Load() {
		return &pulumirpc.CreateResponse{Properties: req.GetProperties()}, nil
	}
	return l.next().Create(ctx, req)
}
