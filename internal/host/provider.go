package host

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/internal/upgrader/released"
	"github.com/stateshim/stateshim/shim"
)

// A Provider is one running provider binary. An [Interceptor] may set it up before the engine reaches it.
type Provider struct {
	Plugin   stub.Report
	Process  *operation.Process
	Upgrader *released.Upgrader
	// Binary leads straight to the provider.
	Binary pulumirpc.ResourceProviderServer
	// InPlaceOfGuard, if set, makes the shim's top layer.
	InPlaceOfGuard func(*layer.Layer) pulumirpc.ResourceProviderServer
	*Messages

	run            *invocation
	above          []func(grpc.UnaryServerInterceptor) grpc.UnaryServerInterceptor
	below          []func(proto.Message) error
	onParameterize []func(context.Context, *pulumirpc.ParameterizeResponse) error

	acceptsSecrets, configured atomic.Bool
	pkg                        atomic.Pointer[Package]
}

// Package is what the provider serves now.
func (p *Provider) Package() Package { return *p.pkg.Load() }

// Above wraps the shim, on the engine's side.
func (p *Provider) Above(wrap func(grpc.UnaryServerInterceptor) grpc.UnaryServerInterceptor) {
	p.above = append(p.above, wrap)
}

// Below sees each request that the shim lets through, and may edit or refuse it.
func (p *Provider) Below(see func(proto.Message) error) { p.below = append(p.below, see) }

// A shimmed is a provider with the shim in front of it.
type shimmed struct {
	*Provider
	relay     *relay.Relay
	log       *providerLog
	intercept grpc.UnaryServerInterceptor
}

// shimmedMethods are the calls that go through the shim. Any other is forwarded without being decoded.
var shimmedMethods = []string{
	"Handshake", "Parameterize", "Attach", "Cancel", "GetSchema", "CheckConfig", "DiffConfig", "Configure",
	"Check", "Diff", "Create", "Read", "Update", "Delete", "Invoke", "Construct",
}

// serveProvider puts a shim in front of a plugin.
func (s *invocation) serveProvider(r *relay.Relay, plugin stub.Report) error {
	log := s.logs.at(plugin.LogPort)
	log.restarts.Store(plugin.Restarts)
	r.Around = log.around(r.Around)
	p := &Provider{
		Plugin: plugin, Messages: s.Messages, run: s,
		Binary:  binary{client: pulumirpc.NewResourceProviderClient(r)},
		Process: &operation.Process{Environment: plugin.Environment},
	}
	p.pkg.Store(&Package{binary: plugin.Path})
	p.Process.Rules.Store(&ruleset.Index{})
	p.Upgrader = released.New(p.Binary, p.Process)
	for _, i := range s.Interceptors {
		if err := i.Provider(p); err != nil {
			return err
		}
	}

	intercept, err := shim.UnaryServerInterceptor(func(set *settings.Settings) {
		set.Process = p.Process
		set.Upgrader = p.Upgrader
		set.LegacyDiff = cmdutil.IsTruthy(plugin.LegacyDiff)
		set.InPlaceOfGuard = p.InPlaceOfGuard
	})
	if err != nil {
		return err
	}
	for _, wrap := range p.above {
		intercept = wrap(intercept)
	}
	handlers, err := shimmed{p, r, log, intercept}.handlers()
	if err != nil {
		return err
	}
	r.OnClose = s.operations.Join(p.Process, plugin.Engine)
	r.Serve(handlers)
	return nil
}

func (p shimmed) handlers() (map[string]relay.Handler, error) {
	service := pulumirpc.ResourceProvider_ServiceDesc
	prefix := "/" + service.ServiceName + "/"
	methods := pulumirpc.File_pulumi_provider_proto.Services().ByName("ResourceProvider").Methods()
	handlers := map[string]relay.Handler{
		prefix + "CheckConfig2":                        p.checkConfig2,
		pulumirpc.ResourceProvider_List_FullMethodName: relay.Edit(p.relay, p.stripQuery),
	}
	for _, method := range service.Methods {
		if !slices.Contains(shimmedMethods, method.MethodName) {
			if p.Plugin.Restarts { // a forwarded stream cannot be sent again
				handlers[prefix+method.MethodName] = p.relay.Unary
			}
			continue
		}
		output := methods.ByName(protoreflect.Name(method.MethodName)).Output()
		answer, err := protoregistry.GlobalTypes.FindMessageByName(output.FullName())
		if err != nil {
			return nil, err
		}
		handlers[prefix+method.MethodName] = p.throughShim(method, answer)
	}
	return handlers, nil
}

func (p shimmed) stripQuery(_ context.Context, req *pulumirpc.ListRequest) error {
	if !p.acceptsSecrets.Load() {
		req.Query = secrets.Strip(req.GetQuery())
	}
	return nil
}

func (p shimmed) throughShim(method grpc.MethodDesc, answer protoreflect.MessageType) relay.Handler {
	forward := func(ctx context.Context, req any) (any, error) {
		return p.forward(ctx, req.(proto.Message), answer.New().Interface())
	}
	intercept := func(ctx context.Context, req any, info *grpc.UnaryServerInfo, _ grpc.UnaryHandler) (any, error) {
		ctx, end := p.log.begin(withRequest(ctx, req))
		resp, err := p.intercept(ctx, req, info, forward)
		message, _ := resp.(proto.Message)
		end(err != nil || hasFailures(message))
		return resp, err
	}
	return func(stream grpc.ServerStream) error {
		resp, err := method.Handler(p.Binary, stream.Context(), stream.RecvMsg, intercept)
		if err != nil {
			return err
		}
		return stream.SendMsg(resp)
	}
}

// forward makes the call that the shim has let through, and learns from the answer.
func (p shimmed) forward(ctx context.Context, req, resp proto.Message) (any, error) {
	for _, see := range p.below {
		if err := see(req); err != nil {
			return nil, err
		}
	}
	if handshake, is := req.(*pulumirpc.ProviderHandshakeRequest); is {
		handshake = rpc.Copy(handshake)
		p.log.divert(&handshake.EngineAddress)
		req = handshake
	}
	header, err := p.relay.Call(ctx, req, resp)
	if err != nil {
		return nil, err
	}

	switch resp := resp.(type) {
	case *pulumirpc.ProviderHandshakeResponse:
		p.acceptsSecrets.Store(resp.GetAcceptSecrets())
	case *pulumirpc.ConfigureResponse:
		p.configured.Store(true)
		p.acceptsSecrets.Store(p.acceptsSecrets.Load() || resp.GetAcceptSecrets())
		err = p.Upgrader.HearConfigure(header)
	case *pulumirpc.DiffResponse:
		if diff, is := req.(*pulumirpc.DiffRequest); is {
			p.Upgrader.HearDiff(diff.GetUrn(), header, resp)
		}
	case *pulumirpc.ParameterizeResponse:
		became := p.Package().parameterized(req.(*pulumirpc.ParameterizeRequest))
		p.pkg.Store(&became)
		for _, hear := range p.onParameterize {
			err = errors.Join(err, hear(ctx, resp))
		}
	}
	return resp, err
}

// checkConfig2 handles CheckConfig2, which newer engines try first, by passing it through the shim as a
// CheckConfig.
func (p shimmed) checkConfig2(stream grpc.ServerStream) error {
	raw := &emptypb.Empty{}
	if err := stream.RecvMsg(raw); err != nil {
		return err
	}
	req, err := rpc.AsCheckConfig(raw)
	if err != nil {
		return err
	}
	info := &grpc.UnaryServerInfo{Server: p.Binary, FullMethod: pulumirpc.ResourceProvider_CheckConfig_FullMethodName}
	ctx := withRequest(stream.Context(), req)
	resp, err := p.intercept(ctx, req, info, func(ctx context.Context, migrated any) (any, error) {
		if check := migrated.(*pulumirpc.CheckRequest); !proto.Equal(check, req) {
			rpc.SetConfig(raw, check)
		}
		return p.forward(ctx, raw, &pulumirpc.CheckResponse{})
	})
	if err != nil {
		return err
	}
	return stream.SendMsg(resp)
}
