package shim

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/wire"
)

// wrapped sends the calls that the shim cares about through the interceptor's code.
type wrapped struct {
	pulumirpc.ResourceProviderServer
	shim *shim
}

func via[Req, Resp any](
	ctx context.Context, w *wrapped, method string, req Req, direct func(context.Context, Req) (Resp, error),
) (Resp, error) {
	resp, err := w.shim.intercept(ctx, req, method, w.ResourceProviderServer,
		func(ctx context.Context, req any) (any, error) { return direct(ctx, req.(Req)) })
	typed, _ := resp.(Resp)
	return typed, err
}

func (w *wrapped) List(req *pulumirpc.ListRequest, stream grpc.ServerStreamingServer[pulumirpc.ListResponse]) error {
	if w.shim.marksSecrets.Load() {
		req = wire.Copy(req)
		req.Query = wire.Plain(req.GetQuery())
	}
	return w.ResourceProviderServer.List(req, stream)
}

func (w *wrapped) Handshake(ctx context.Context, req *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_Handshake_FullMethodName, req, w.ResourceProviderServer.Handshake)
}

func (w *wrapped) Attach(ctx context.Context, req *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_Attach_FullMethodName, req, w.ResourceProviderServer.Attach)
}

func (w *wrapped) Cancel(ctx context.Context, req *emptypb.Empty) (*emptypb.Empty, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_Cancel_FullMethodName, req, w.ResourceProviderServer.Cancel)
}

func (w *wrapped) GetSchema(ctx context.Context, req *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_GetSchema_FullMethodName, req, w.ResourceProviderServer.GetSchema)
}

func (w *wrapped) CheckConfig(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_CheckConfig_FullMethodName, req, w.ResourceProviderServer.CheckConfig)
}

func (w *wrapped) DiffConfig(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_DiffConfig_FullMethodName, req, w.ResourceProviderServer.DiffConfig)
}

func (w *wrapped) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_Configure_FullMethodName, req, w.ResourceProviderServer.Configure)
}

func (w *wrapped) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_Check_FullMethodName, req, w.ResourceProviderServer.Check)
}

func (w *wrapped) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_Diff_FullMethodName, req, w.ResourceProviderServer.Diff)
}

func (w *wrapped) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_Create_FullMethodName, req, w.ResourceProviderServer.Create)
}

func (w *wrapped) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_Read_FullMethodName, req, w.ResourceProviderServer.Read)
}

func (w *wrapped) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_Update_FullMethodName, req, w.ResourceProviderServer.Update)
}

func (w *wrapped) Delete(ctx context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_Delete_FullMethodName, req, w.ResourceProviderServer.Delete)
}

func (w *wrapped) Invoke(ctx context.Context, req *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_Invoke_FullMethodName, req, w.ResourceProviderServer.Invoke)
}

func (w *wrapped) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	return via(ctx, w, pulumirpc.ResourceProvider_Construct_FullMethodName, req, w.ResourceProviderServer.Construct)
}
