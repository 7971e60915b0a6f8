package shim

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/wire"
)

// delete migrates, then delegates.
func (c *call) delete(req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	defer c.memory.forget(c.urn)
	state, _, _, err := c.migrateWhole(storedState{req.GetId(), req.GetOldInputs(), req.GetProperties()})
	if err != nil {
		return nil, err
	}
	req = wire.Copy(req)
	req.Id, req.OldInputs, req.Properties = state.id, state.inputs, state.outputs
	c.retype(&req.Urn, &req.Type)
	return c.next.delete(req)
}
