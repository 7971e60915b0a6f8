package shim

import (
	"context"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/settings"
)

// A front wraps the top layer. It tells the process when an engine attaches or cancels. Where the shim is linked, it
// also tells a command in front of the provider what the protocol has no field for.
type front struct {
	pulumirpc.ResourceProviderServer
	settings *settings.Settings
	process  *operation.Process
	// linked means that the shim migrates from inside the provider. Configure says so in a header, so that
	// `stateshim run` does not run the upgraders too.
	linked bool
}

func (f front) Handshake(
	ctx context.Context, req *pulumirpc.ProviderHandshakeRequest,
) (*pulumirpc.ProviderHandshakeResponse, error) {
	f.process.Attach(req.GetEngineAddress())
	return f.ResourceProviderServer.Handshake(ctx, req)
}

// Parameterize chooses and checks the rules again, for the package that the provider has become.
func (f front) Parameterize(
	ctx context.Context, req *pulumirpc.ParameterizeRequest,
) (*pulumirpc.ParameterizeResponse, error) {
	resp, err := f.ResourceProviderServer.Parameterize(ctx, req)
	if err == nil && f.linked {
		err = useRules(f.settings.Parameterized(resp.GetName(), resp.GetVersion()), f.process)
	}
	if err != nil {
		return nil, err
	}
	return resp, nil
}

func (f front) Attach(ctx context.Context, req *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	f.process.Attach(req.GetAddress())
	return f.ResourceProviderServer.Attach(ctx, req)
}

func (f front) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	if f.linked {
		header := metadata.Pairs(settings.LinkedHeader, "true", settings.VersionHeader, strconv.Itoa(settings.HeaderVersion))
		_ = grpc.SetHeader(ctx, header) // it fails if this is no gRPC call
	}
	return f.ResourceProviderServer.Configure(ctx, req)
}

func (f front) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	resp, err := f.ResourceProviderServer.Diff(ctx, req)
	if !f.linked || err != nil {
		return resp, err
	}
	step := f.process.Operation().Record(resource.URN(req.GetUrn())).Step
	if step.StateOnly != nil {
		_ = grpc.SetHeader(ctx, metadata.Pairs(settings.StateOnlyHeader, "true"))
	}
	if !step.RealChange && step.ID != "" && step.ID != req.GetId() {
		_ = grpc.SetHeader(ctx, metadata.Pairs(settings.IDHeader, step.ID))
	}
	return resp, nil
}

func (f front) Cancel(ctx context.Context, req *emptypb.Empty) (*emptypb.Empty, error) {
	f.process.Cancel()
	return f.ResourceProviderServer.Cancel(ctx, req)
}
