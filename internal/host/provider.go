package host

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/layer/protect"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/internal/upgrader/released"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

// A provider is one running provider binary, and the shim in front of it.
type provider struct {
	invocation *invocation
	relay      *relay.Relay
	binary     binary
	log        *providerLog
	process    *operation.Process
	upgrader   *released.Upgrader
	intercept  grpc.UnaryServerInterceptor
	protected  *protect.Operation // nil unless the run protects
	revives    bool

	acceptsSecrets, configured atomic.Bool
	mu                         sync.Mutex
	rules                      []migrate.Set
}

// shimmedMethods are the calls that go through the shim. Any other is forwarded without being decoded.
var shimmedMethods = []string{
	"Handshake", "Parameterize", "Attach", "Cancel", "GetSchema", "CheckConfig", "DiffConfig", "Configure",
	"Check", "Diff", "Create", "Read", "Update", "Delete", "Invoke", "Construct",
}

// providerHandlers puts a shim in front of a plugin. Call leave when the plugin has ended.
func (s *invocation) providerHandlers(
	r *relay.Relay, plugin stub.Report,
) (handlers map[string]relay.Handler, leave func(), err error) {
	p := &provider{invocation: s, relay: r, binary: binary{client: pulumirpc.NewResourceProviderClient(r)}}
	p.log = s.logs.at(plugin.LogPort)
	r.Around, p.revives = p.log.around(r.Around), plugin.Restarts
	p.process = &operation.Process{Environment: plugin.Environment, Export: &s.exports}
	p.upgrader = released.New(p.binary, p.process)
	p.upgrader.AsksOfEach = s.Planner != nil
	version := plugin.Version
	if version == "" {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		info, _ := p.binary.client.GetPluginInfo(ctx, &emptypb.Empty{}) // rulesFor reports a missing version
		version = info.GetVersion()
	}
	if err := p.useRulesFor(plugin.Name, version); err != nil {
		return nil, nil, err
	}
	p.intercept, err = shim.UnaryServerInterceptor(func(set *settings.Settings) {
		set.Process, set.Upgrader, set.LegacyDiff = p.process, p.upgrader, cmdutil.IsTruthy(plugin.LegacyDiff)
		if s.Planner != nil {
			set.InPlaceOfGuard = s.Planner.Provider
		}
	})
	if err != nil {
		return nil, nil, err
	}
	if s.protection != nil {
		if p.protected, err = s.protection.operationOf(plugin); err != nil {
			return nil, nil, err
		}
		p.intercept = p.protected.InFrontOf(p.intercept, p.process)
	}
	if s.programs != nil && s.programs.forgets {
		p.intercept = s.programs.forgetInFrontOf(p.intercept, plugin.Engine)
	}
	if handlers, err = p.handlers(); err != nil {
		return nil, nil, err
	}
	return handlers, s.operations.Join(p.process, plugin.Engine), nil
}

func (p *provider) handlers() (map[string]relay.Handler, error) {
	service := pulumirpc.ResourceProvider_ServiceDesc
	methods := pulumirpc.File_pulumi_provider_proto.Services().ByName("ResourceProvider").Methods()
	handlers := map[string]relay.Handler{
		"/" + service.ServiceName + "/CheckConfig2": p.checkConfig2,
		pulumirpc.ResourceProvider_List_FullMethodName: relay.Edit(
			p.relay, func(_ context.Context, req *pulumirpc.ListRequest) error {
				if !p.acceptsSecrets.Load() {
					req.Query = secrets.Strip(req.GetQuery())
				}
				return nil
			}),
	}
	for _, method := range service.Methods {
		if !slices.Contains(shimmedMethods, method.MethodName) {
			if p.revives { // a forwarded stream cannot be sent again
				handlers["/"+service.ServiceName+"/"+method.MethodName] = p.relay.Unary
			}
			continue
		}
		output, err := protoregistry.GlobalTypes.FindMessageByName(
			methods.ByName(protoreflect.Name(method.MethodName)).Output().FullName())
		if err != nil {
			return nil, err
		}
		forward := func(ctx context.Context, req any) (any, error) {
			return p.forward(ctx, req.(proto.Message), output.New().Interface())
		}
		handlers["/"+service.ServiceName+"/"+method.MethodName] = func(stream grpc.ServerStream) error {
			resp, err := method.Handler(p.binary, stream.Context(), stream.RecvMsg,
				func(ctx context.Context, req any, info *grpc.UnaryServerInfo, _ grpc.UnaryHandler) (any, error) {
					ctx, end := p.log.begin(withRequest(ctx, req))
					resp, err := p.intercept(ctx, req, info, forward)
					answer, _ := resp.(proto.Message)
					end(err != nil || hasFailures(answer))
					return resp, err
				})
			if err != nil {
				return err
			}
			return stream.SendMsg(resp)
		}
	}
	return handlers, nil
}

// useRulesFor gives the shim the rules for a package. A parameterized provider says only later which one it is. If
// it is already configured by then, it keeps the rules for its own package too.
func (p *provider) useRulesFor(name, version string) error {
	var parsed *semver.Version
	if v, err := semver.ParseTolerant(version); err == nil {
		parsed = &v
	}
	sets := p.invocation.rulesFor(name, parsed)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.configured.Load() {
		others := slices.DeleteFunc(slices.Clone(p.rules), func(set migrate.Set) bool { return set.Provider == name })
		sets = append(others, sets...)
	}
	rules, err := ruleset.New(sets...)
	if err != nil {
		return fmt.Errorf("%s %s: %w", name, version, err)
	}
	if p.rules = sets; p.invocation.Planner != nil {
		rules.DropKeeps()
	}
	p.process.Rules.Store(rules)
	return nil
}

// forward makes the call that the shim has let through, and learns from the answer.
func (p *provider) forward(ctx context.Context, req, resp proto.Message) (any, error) {
	if construct, is := req.(*pulumirpc.ConstructRequest); is && p.invocation.monitors != nil {
		if err := p.invocation.monitors.redirect(&construct.MonitorEndpoint); err != nil {
			return nil, err
		}
	}
	// Here, below the delete guard, a Delete is one that would destroy an object.
	if doomed, is := req.(*pulumirpc.DeleteRequest); is && p.protected != nil {
		return nil, p.protected.RefuseDelete(resource.URN(doomed.GetUrn()))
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
		p.upgrader.Linked.Store(len(header.Get(settings.LinkedHeader)) > 0)
	case *pulumirpc.DiffResponse:
		if diff, is := req.(*pulumirpc.DiffRequest); is && p.invocation.Planner != nil {
			p.upgrader.TakeOver(diff.GetUrn(), header, resp)
		}
	case *pulumirpc.ParameterizeResponse:
		p.invocation.parameterized.Store(resp.GetName(), true)
		if err = p.useRulesFor(resp.GetName(), resp.GetVersion()); err == nil {
			err = p.checkRules(ctx, resp)
		}
	}
	return resp, err
}

// checkRules holds the rules for a parameterized package against its schema. No plugin has its name, so nothing else
// would tell of rules that match nothing.
func (p *provider) checkRules(ctx context.Context, became *pulumirpc.ParameterizeResponse) error {
	p.mu.Lock()
	sets := slices.DeleteFunc(slices.Clone(p.rules), func(set migrate.Set) bool { return set.Provider != became.GetName() })
	p.mu.Unlock()
	if len(sets) == 0 {
		return nil
	}
	check, _ := p.invocation.ruleChecks.LoadOrStore(became.GetName()+"@"+became.GetVersion(), sync.OnceValue(func() error {
		resp, _ := p.binary.GetSchema(ctx, &pulumirpc.GetSchemaRequest{
			SubpackageName: became.GetName(), SubpackageVersion: became.GetVersion(),
		})
		spec, err := pschema.Parse([]byte(resp.GetSchema()))
		if err != nil || len(spec.Resources) == 0 {
			return nil // a provider need not have one
		}
		rules, err := ruleset.New(sets...)
		if err != nil {
			return err
		}
		return pschema.Check(spec, rules)
	}))
	return check.(func() error)()
}

// checkConfig2 handles CheckConfig2, which newer engines try first, by passing it through the shim as a
// CheckConfig.
func (p *provider) checkConfig2(stream grpc.ServerStream) error {
	raw := &emptypb.Empty{}
	if err := stream.RecvMsg(raw); err != nil {
		return err
	}
	req, err := rpc.AsCheckConfig(raw)
	if err != nil {
		return err
	}
	info := &grpc.UnaryServerInfo{Server: p.binary, FullMethod: pulumirpc.ResourceProvider_CheckConfig_FullMethodName}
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
