package layer

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rpc"
)

// Delete gives the provider migrated state.
func (l *Layer) Delete(ctx context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	w := l.newWire()
	m, err := l.begin(w, request{
		urn: req.GetUrn(), id: req.GetId(), inputs: req.GetOldInputs(), outputs: req.GetProperties(),
	})
	if err != nil {
		return nil, forEngine(err)
	}
	defer m.End()
	if m, err = migrator.Stored(ctx, m); err != nil {
		return nil, forEngine(err)
	}

	req = rpc.Copy(req)
	retype(&req.Urn, &req.Type, m.Now.URN)
	req.Id = m.Now.ID
	if err := w.encode(rpc.Fields{&req.OldInputs: m.Now.Inputs, &req.Properties: m.Now.Outputs}); err != nil {
		return nil, forEngine(m.Fail(err))
	}
	resp, err := l.next().Delete(ctx, req)
	return resp, redacted(ctx, m, err)
}
