package host

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/rpc/relay"
)

// A binary is a provider's process, for the questions that the shim asks on its own.
type binary struct {
	pulumirpc.UnimplementedResourceProviderServer
	client pulumirpc.ResourceProviderClient
}

func (b binary) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return b.client.Check(relay.Outgoing(ctx), req)
}

func (b binary) CheckConfig(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return b.client.CheckConfig(relay.Outgoing(ctx), req)
}

func (b binary) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return b.client.Diff(relay.Outgoing(ctx), req)
}

func (b binary) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	return b.client.Read(relay.Outgoing(ctx), req)
}

func (b binary) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	return b.client.Update(relay.Outgoing(ctx), req)
}

func (b binary) GetMapping(
	ctx context.Context, req *pulumirpc.GetMappingRequest,
) (*pulumirpc.GetMappingResponse, error) {
	return b.client.GetMapping(relay.Outgoing(ctx), req)
}

func (b binary) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return b.client.Create(relay.Outgoing(ctx), req)
}

func (b binary) GetSchema(ctx context.Context, req *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	return b.client.GetSchema(relay.Outgoing(ctx), req)
}

func (b binary) GetPluginInfo(ctx context.Context, req *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return b.client.GetPluginInfo(relay.Outgoing(ctx), req)
}
