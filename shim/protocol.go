package shim

import (
	"context"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/rpc"
)

// A provider may be built on a newer SDK than this package names in its code. The calls that such an SDK adds reach
// the provider directly, and one of them, CheckConfig2, would go around the config rules. So where there are any,
// the provider answers as one that predates those calls, and the engine falls back on CheckConfig.
type olderProtocol struct {
	knownCalls
	// Its methods lie one level deeper, and so serve only the calls that knownCalls lacks.
	newerCalls
}

type newerCalls struct {
	pulumirpc.UnimplementedResourceProviderServer
}

type knownCalls interface {
	Handshake(context.Context, *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error)
	Parameterize(context.Context, *pulumirpc.ParameterizeRequest) (*pulumirpc.ParameterizeResponse, error)
	GetSchema(context.Context, *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error)
	CheckConfig(context.Context, *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error)
	DiffConfig(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error)
	Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error)
	Invoke(context.Context, *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error)
	Call(context.Context, *pulumirpc.CallRequest) (*pulumirpc.CallResponse, error)
	Check(context.Context, *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error)
	Diff(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error)
	Create(context.Context, *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error)
	Read(context.Context, *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error)
	List(*pulumirpc.ListRequest, grpc.ServerStreamingServer[pulumirpc.ListResponse]) error
	Update(context.Context, *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error)
	Delete(context.Context, *pulumirpc.DeleteRequest) (*emptypb.Empty, error)
	Construct(context.Context, *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error)
	Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error)
	GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error)
	Attach(context.Context, *pulumirpc.PluginAttach) (*emptypb.Empty, error)
	GetMapping(context.Context, *pulumirpc.GetMappingRequest) (*pulumirpc.GetMappingResponse, error)
	GetMappings(context.Context, *pulumirpc.GetMappingsRequest) (*pulumirpc.GetMappingsResponse, error)
}

const checkConfig2 = "CheckConfig2"

// eitherCheckConfig is a provider whose CheckConfig2 answers if it has no CheckConfig.
type eitherCheckConfig struct {
	pulumirpc.ResourceProviderServer
}

func (e eitherCheckConfig) CheckConfig(
	ctx context.Context, req *pulumirpc.CheckRequest,
) (*pulumirpc.CheckResponse, error) {
	resp, err := e.ResourceProviderServer.CheckConfig(ctx, req)
	methods := pulumirpc.ResourceProvider_ServiceDesc.Methods
	newer := slices.IndexFunc(methods, func(m grpc.MethodDesc) bool { return m.MethodName == checkConfig2 })
	if status.Code(err) != codes.Unimplemented || newer < 0 {
		return resp, err
	}
	provider := e.ResourceProviderServer
	if intercepted, is := provider.(*rest); is {
		provider = intercepted.provider()
	}
	answer, err := methods[newer].Handler(provider, ctx, func(into any) error {
		return rpc.Convert(rpc.AsCheckConfig2(req), into.(proto.Message))
	}, nil)
	if err != nil {
		return nil, err
	}
	resp = &pulumirpc.CheckResponse{}
	return resp, rpc.Convert(answer.(proto.Message), resp)
}
