package migration

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/rpc"
)

// Delete gives the provider migrated state.
func (l *Layer) Delete(ctx context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	s, err := l.newStep(ctx, request{
		urn: req.GetUrn(), id: req.GetId(), inputs: req.GetOldInputs(), outputs: req.GetProperties(),
	})
	if err != nil {
		return nil, err
	}
	defer s.end()
	if err := s.run(s.migrateOutputs, s.migrateInputs); err != nil {
		return nil, err
	}
	req = rpc.Copy(req)
	if err := s.encode(target{&req.Urn, &req.Type, &req.Id, &req.OldInputs, &req.Properties, nil}); err != nil {
		return nil, err
	}
	resp, err := l.next().Delete(ctx, req)
	return resp, s.redacted(err)
}
