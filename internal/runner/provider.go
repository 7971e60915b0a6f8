package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/blang/semver"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/relay"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/internal/stub"
	"github.com/stateshim/stateshim/internal/wire"
	"github.com/stateshim/stateshim/shim"
)

// A provider is one running provider binary, and the shim in front of it. The shim calls its methods
// for the questions that it asks on its own.
type provider struct {
	pulumirpc.UnimplementedResourceProviderServer
	invocation *invocation
	started    stub.Report
	relay      *relay.Relay
	client     pulumirpc.ResourceProviderClient
	probe      *probe

	mu        sync.Mutex
	intercept grpc.UnaryServerInterceptor
	// greet replays the handshake to a shim that was made after it.
	greet          func(grpc.UnaryServerInterceptor)
	acceptsSecrets atomic.Bool
}

func (p *provider) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return p.client.Check(relay.Outgoing(ctx), req)
}

func (p *provider) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return p.client.Diff(relay.Outgoing(ctx), req)
}

func (p *provider) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	return p.client.Read(relay.Outgoing(ctx), req)
}

func (s *invocation) providerHandlers(r *relay.Relay, plugin stub.Report) (map[string]relay.Handler, error) {
	p := &provider{invocation: s, started: plugin, relay: r, client: pulumirpc.NewResourceProviderClient(r.Conn)}
	p.probe = &probe{client: p.client}
	version := plugin.Version
	if version == "" {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		info, _ := p.client.GetPluginInfo(ctx, &emptypb.Empty{}) // rulesFor warns of a missing version
		version = info.GetVersion()
	}
	if err := p.become(plugin.Name, version); err != nil {
		return nil, err
	}

	service := pulumirpc.ResourceProvider_ServiceDesc
	methods := pulumirpc.File_pulumi_provider_proto.Services().ByName("ResourceProvider").Methods()
	handlers := map[string]relay.Handler{
		"/" + service.ServiceName + "/CheckConfig2": p.checkConfig2,
		pulumirpc.ResourceProvider_List_FullMethodName: relay.Edit(r, func(_ context.Context, req *pulumirpc.ListRequest) error {
			if !p.acceptsSecrets.Load() {
				req.Query = wire.Plain(req.GetQuery())
			}
			return nil
		}),
	}
	for _, method := range service.Methods {
		output, err := protoregistry.GlobalTypes.FindMessageByName(methods.ByName(protoreflect.Name(method.MethodName)).Output().FullName())
		if err != nil {
			return nil, err
		}
		forward := func(ctx context.Context, req any) (any, error) {
			return p.forward(ctx, req.(proto.Message), output.New().Interface())
		}
		handlers["/"+service.ServiceName+"/"+method.MethodName] = func(stream grpc.ServerStream) error {
			resp, err := method.Handler(p, stream.Context(), stream.RecvMsg,
				func(ctx context.Context, req any, info *grpc.UnaryServerInfo, _ grpc.UnaryHandler) (any, error) {
					return p.shim()(ctx, req, info, forward)
				})
			if err != nil {
				return err
			}
			return stream.SendMsg(resp)
		}
	}
	return handlers, nil
}

func (p *provider) shim() grpc.UnaryServerInterceptor {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.intercept
}

// become makes the shim for a package. A parameterized provider says only later which one it is.
func (p *provider) become(name, version string) error {
	var parsed *semver.Version
	if v, err := semver.ParseTolerant(version); err == nil {
		parsed = &v
	}
	intercept, err := shim.UnaryServerInterceptor(func(s *settings.Settings) {
		s.Sets, s.Probe = p.invocation.rulesFor(name, parsed), p.probe
		s.Guard, s.GuardScope = &p.invocation.guard, p.started.Environment
	})
	if err != nil {
		return fmt.Errorf("%s %s: %w", name, version, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.intercept = intercept; p.greet != nil {
		p.greet(intercept)
	}
	return nil
}

// forward makes the call that the shim has let through, and learns from the answer.
func (p *provider) forward(ctx context.Context, req, resp proto.Message) (any, error) {
	header, err := p.relay.Call(ctx, req, resp)
	switch resp := resp.(type) {
	case *pulumirpc.ProviderHandshakeResponse:
		p.acceptsSecrets.Store(resp.GetAcceptSecrets())
		p.mu.Lock()
		defer p.mu.Unlock()
		p.greet = func(intercept grpc.UnaryServerInterceptor) {
			info := &grpc.UnaryServerInfo{Server: p, FullMethod: pulumirpc.ResourceProvider_Handshake_FullMethodName}
			_, _ = intercept(context.Background(), req, info, func(context.Context, any) (any, error) { return resp, err })
		}
	case *pulumirpc.ConfigureResponse:
		p.acceptsSecrets.Store(p.acceptsSecrets.Load() || resp.GetAcceptSecrets())
		p.probe.linked.Store(len(header.Get(settings.LinkedHeader)) > 0)
	case *pulumirpc.ParameterizeResponse:
		if err == nil {
			err = p.become(resp.GetName(), resp.GetVersion())
		}
	}
	if err != nil {
		return nil, err
	}
	return resp, nil
}

// checkConfig2 takes a call that newer engines try before CheckConfig through the shim as that one.
// The SDK in go.mod does not know its request; its answer reads as CheckConfig's.
func (p *provider) checkConfig2(stream grpc.ServerStream) error {
	const urnField, oldInputsField, newInputsField = 1, 4, 5
	raw := &emptypb.Empty{}
	if err := stream.RecvMsg(raw); err != nil {
		return err
	}
	req := &pulumirpc.CheckRequest{Urn: string(wire.Unknown(raw, urnField)), Olds: &structpb.Struct{}, News: &structpb.Struct{}}
	if err := errors.Join(
		proto.Unmarshal(wire.Unknown(raw, oldInputsField), req.GetOlds()), proto.Unmarshal(wire.Unknown(raw, newInputsField), req.GetNews()),
	); err != nil {
		return err
	}
	info := &grpc.UnaryServerInfo{Server: p, FullMethod: pulumirpc.ResourceProvider_CheckConfig_FullMethodName}
	resp, err := p.shim()(stream.Context(), req, info, func(ctx context.Context, migrated any) (any, error) {
		if check := migrated.(*pulumirpc.CheckRequest); !proto.Equal(check, req) {
			wire.SetUnknown(raw, oldInputsField, check.GetOlds())
			wire.SetUnknown(raw, newInputsField, check.GetNews())
		}
		return p.forward(ctx, raw, &pulumirpc.CheckResponse{})
	})
	if err != nil {
		return err
	}
	return stream.SendMsg(resp)
}
