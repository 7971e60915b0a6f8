package migration

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/secrets"
)

// Create has nothing to migrate. It takes kept names out of the inputs, and puts them in the outputs.
func (l *Layer) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	s, err := l.newStep(ctx, request{urn: req.GetUrn(), news: req.GetProperties()})
	if err != nil {
		return nil, err
	}
	s.end()
	if !s.entry.Rules.Keeps() {
		return s.sendCreate(req)
	}
	if _, err := s.translateProgram(); err != nil {
		return nil, s.fail(err)
	}
	req = rpc.Copy(req)
	if err := s.encode(target{urn: &req.Urn, token: &req.Type, news: &req.Properties}); err != nil {
		return nil, err
	}
	resp, err := s.sendCreate(req)
	return rpc.EditState(resp, err, func(outputs, _ **structpb.Struct) {
		*outputs = rpc.Edited(*outputs, s.outputsExit(secrets.Exit{}))
	})
}
