package shim

import (
	"context"
	"strings"
	"sync/atomic"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
)

// intercept sends each call to the top of the layers. The bottom layer calls [rest], which leads to the provider.
func intercept(top pulumirpc.ResourceProviderServer, bottom *rest) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
		server, isProvider := info.Server.(pulumirpc.ResourceProviderServer)
		prefix := "/" + pulumirpc.ResourceProvider_ServiceDesc.ServiceName + "/"
		method, inService := strings.CutPrefix(info.FullMethod, prefix)
		if !isProvider || !inService {
			return handler(ctx, req)
		}
		bottom.server.Store(&server)
		ctx = context.WithValue(ctx, bottom, intercepted{method, handler})
		switch method {
		case "Handshake":
			return top.Handshake(ctx, req.(*pulumirpc.ProviderHandshakeRequest))
		case "Parameterize":
			return top.Parameterize(ctx, req.(*pulumirpc.ParameterizeRequest))
		case checkConfig2:
			if _, hides := top.(olderProtocol); hides {
				return nil, status.Error(codes.Unimplemented, "stateshim applies its config rules in CheckConfig")
			}
		case "Attach":
			return top.Attach(ctx, req.(*pulumirpc.PluginAttach))
		case "Cancel":
			return top.Cancel(ctx, req.(*emptypb.Empty))
		case "GetSchema":
			return top.GetSchema(ctx, req.(*pulumirpc.GetSchemaRequest))
		case "CheckConfig":
			return top.CheckConfig(ctx, req.(*pulumirpc.CheckRequest))
		case "DiffConfig":
			return top.DiffConfig(ctx, req.(*pulumirpc.DiffRequest))
		case "Configure":
			return top.Configure(ctx, req.(*pulumirpc.ConfigureRequest))
		case "Check":
			return top.Check(ctx, req.(*pulumirpc.CheckRequest))
		case "Diff":
			return top.Diff(ctx, req.(*pulumirpc.DiffRequest))
		case "Create":
			return top.Create(ctx, req.(*pulumirpc.CreateRequest))
		case "Read":
			return top.Read(ctx, req.(*pulumirpc.ReadRequest))
		case "Update":
			return top.Update(ctx, req.(*pulumirpc.UpdateRequest))
		case "Delete":
			return top.Delete(ctx, req.(*pulumirpc.DeleteRequest))
		case "Invoke":
			return top.Invoke(ctx, req.(*pulumirpc.InvokeRequest))
		case "Construct":
			return top.Construct(ctx, req.(*pulumirpc.ConstructRequest))
		}
		return handler(ctx, req)
	}
}

// intercepted is the call that an interceptor is in the middle of.
type intercepted struct {
	method  string
	handler grpc.UnaryHandler
}

// rest is the provider as an interceptor can reach it. The intercepted method goes on through the handler,
// and so through later interceptors. The shim's own questions go straight to the server.
type rest struct {
	pulumirpc.UnimplementedResourceProviderServer
	server atomic.Pointer[pulumirpc.ResourceProviderServer]
}

func (r *rest) provider() pulumirpc.ResourceProviderServer { return *r.server.Load() }

func send[Req, Resp any](
	ctx context.Context, r *rest, method string, req Req, direct func(context.Context, Req) (Resp, error),
) (Resp, error) {
	call, _ := ctx.Value(r).(intercepted)
	if call.method != method {
		return direct(ctx, req)
	}
	resp, err := call.handler(ctx, req)
	typed, _ := resp.(Resp)
	return typed, err
}

func (r *rest) Handshake(
	ctx context.Context, req *pulumirpc.ProviderHandshakeRequest,
) (*pulumirpc.ProviderHandshakeResponse, error) {
	return send(ctx, r, "Handshake", req, r.provider().Handshake)
}

func (r *rest) Parameterize(
	ctx context.Context, req *pulumirpc.ParameterizeRequest,
) (*pulumirpc.ParameterizeResponse, error) {
	return send(ctx, r, "Parameterize", req, r.provider().Parameterize)
}

func (r *rest) Attach(ctx context.Context, req *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	return send(ctx, r, "Attach", req, r.provider().Attach)
}

func (r *rest) Cancel(ctx context.Context, req *emptypb.Empty) (*emptypb.Empty, error) {
	return send(ctx, r, "Cancel", req, r.provider().Cancel)
}

func (r *rest) GetSchema(ctx context.Context, req *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	return send(ctx, r, "GetSchema", req, r.provider().GetSchema)
}

func (r *rest) CheckConfig(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return send(ctx, r, "CheckConfig", req, r.provider().CheckConfig)
}

func (r *rest) DiffConfig(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return send(ctx, r, "DiffConfig", req, r.provider().DiffConfig)
}

func (r *rest) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return send(ctx, r, "Configure", req, r.provider().Configure)
}

func (r *rest) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return send(ctx, r, "Check", req, r.provider().Check)
}

func (r *rest) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return send(ctx, r, "Diff", req, r.provider().Diff)
}

func (r *rest) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return send(ctx, r, "Create", req, r.provider().Create)
}

func (r *rest) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	return send(ctx, r, "Read", req, r.provider().Read)
}

func (r *rest) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	return send(ctx, r, "Update", req, r.provider().Update)
}

func (r *rest) Delete(ctx context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return send(ctx, r, "Delete", req, r.provider().Delete)
}

func (r *rest) Invoke(ctx context.Context, req *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	return send(ctx, r, "Invoke", req, r.provider().Invoke)
}

func (r *rest) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	return send(ctx, r, "Construct", req, r.provider().Construct)
}
