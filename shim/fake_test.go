package shim_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

const (
	thing    = "acme:index/thing:Thing"
	thingURN = "urn:pulumi:dev::app::" + thing + "::web"
	otherURN = "urn:pulumi:dev::app::acme:index/other:Other::dependent"

	none = pulumirpc.DiffResponse_DIFF_NONE
	some = pulumirpc.DiffResponse_DIFF_SOME
)

var secretSyntax = regexp.MustCompile(`secret\(([^()]*)\)`)

// expand turns the tests' notation into JSON: ' for quotes, secret(VALUE), and ? for an unknown.
func expand(text string) string {
	text = strings.NewReplacer("'", `"`, "?", `"`+plugin.UnknownStringValue+`"`).Replace(text)
	return secretSyntax.ReplaceAllString(text, `{"`+resource.SigKey+`":"`+resource.SecretSig+`","value":$1}`)
}

func props(text string) *structpb.Struct {
	if text == "" {
		return nil
	}
	s := &structpb.Struct{}
	if err := s.UnmarshalJSON([]byte(expand(text))); err != nil {
		panic(fmt.Sprintf("%s: %v", text, err))
	}
	return s
}

func requireProps(t *testing.T, want string, got *structpb.Struct) {
	t.Helper()
	text, err := json.Marshal(got.AsMap())
	require.NoError(t, err)
	require.JSONEq(t, expand(want), string(text))
}

// fake is a native provider that, like a bridged one, accepts no secrets. It records every request.
type fake struct {
	pulumirpc.UnimplementedResourceProviderServer
	replaces  []string                         // inputs that force a replacement
	computed  []string                         // keys that Diff does not compare
	undecided bool                             // Diff answers DIFF_UNKNOWN
	rejects   func(inputs map[string]any) bool // Check's validation
	cloud     *pulumirpc.ReadResponse          // what Read finds; by default, what it is given
	partial   bool                             // Create, Read and Update fail halfway
	handshake *pulumirpc.ProviderHandshakeResponse

	mu       sync.Mutex
	requests []proto.Message
}

func (f *fake) record(req proto.Message) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests = append(f.requests, req)
}

func received[Req proto.Message](f *fake) (found []Req) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, req := range f.requests {
		if typed, ok := req.(Req); ok {
			found = append(found, typed)
		}
	}
	return found
}

func last[Req proto.Message](t *testing.T, f *fake) Req {
	t.Helper()
	found := received[Req](f)
	require.NotEmpty(t, found)
	return found[len(found)-1]
}

func (f *fake) requireNoCloudCall(t *testing.T) {
	t.Helper()
	require.Empty(t, received[*pulumirpc.CreateRequest](f))
	require.Empty(t, received[*pulumirpc.ReadRequest](f))
	require.Empty(t, received[*pulumirpc.UpdateRequest](f))
	require.Empty(t, received[*pulumirpc.DeleteRequest](f))
}

func (f *fake) requireNoMarks(t *testing.T) {
	t.Helper()
	found := received[proto.Message](f)
	require.NotEmpty(t, found)
	for _, req := range found {
		data, err := proto.Marshal(req)
		require.NoError(t, err)
		require.NotContains(t, string(data), resource.SecretSig, "%T", req)
	}
}

func (f *fake) failure(outputs, inputs *structpb.Struct) error {
	if !f.partial {
		return nil
	}
	s, err := status.New(codes.Unknown, "halfway").WithDetails(&pulumirpc.ErrorResourceInitFailed{Id: "1", Properties: outputs, Inputs: inputs})
	if err != nil {
		return err
	}
	return s.Err()
}

func (f *fake) Handshake(ctx context.Context, req *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error) {
	if f.handshake == nil {
		return f.UnimplementedResourceProviderServer.Handshake(ctx, req)
	}
	return f.handshake, nil
}

func (f *fake) Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

func (f *fake) CheckConfig(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	f.record(req)
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (f *fake) DiffConfig(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return f.Diff(ctx, req)
}

func (f *fake) Configure(_ context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	f.record(req)
	return &pulumirpc.ConfigureResponse{SupportsPreview: true}, nil
}

func (f *fake) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	f.record(req)
	resp := &pulumirpc.CheckResponse{Inputs: req.GetNews()}
	if f.rejects != nil && f.rejects(req.GetNews().AsMap()) {
		resp.Failures = []*pulumirpc.CheckFailure{{Reason: "invalid"}}
	}
	return resp, nil
}

// Diff compares the new inputs with the outputs, as Terraform does.
func (f *fake) Diff(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	f.record(req)
	if f.undecided {
		return &pulumirpc.DiffResponse{}, nil
	}
	olds, news := req.GetOlds().GetFields(), req.GetNews().GetFields()
	resp := &pulumirpc.DiffResponse{Changes: none}
	keys := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(olds)), maps.Keys(news))))
	for _, key := range slices.Compact(keys) {
		if key == "id" || bridgestate.IsReserved(key) || slices.Contains(f.computed, key) || proto.Equal(olds[key], news[key]) {
			continue
		}
		resp.Changes, resp.Diffs = some, append(resp.Diffs, key)
		if slices.Contains(f.replaces, key) {
			resp.Replaces = append(resp.Replaces, key)
		}
	}
	return resp, nil
}

func (f *fake) Create(_ context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	f.record(req)
	return &pulumirpc.CreateResponse{Id: "1", Properties: req.GetProperties()}, f.failure(req.GetProperties(), nil)
}

func (f *fake) Read(_ context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	f.record(req)
	resp := f.cloud
	if resp == nil {
		resp = &pulumirpc.ReadResponse{Id: req.GetId(), Properties: req.GetProperties(), Inputs: req.GetInputs()}
	}
	return resp, f.failure(resp.GetProperties(), resp.GetInputs())
}

func (f *fake) Update(_ context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	f.record(req)
	outputs := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	maps.Copy(outputs.Fields, req.GetNews().GetFields())
	for _, key := range f.computed {
		if v := req.GetOlds().GetFields()[key]; v != nil {
			outputs.Fields[key] = v
		}
	}
	return &pulumirpc.UpdateResponse{Properties: outputs}, f.failure(outputs, nil)
}

func (f *fake) Delete(_ context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	f.record(req)
	return &emptypb.Empty{}, nil
}

func (f *fake) Invoke(_ context.Context, req *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	f.record(req)
	return &pulumirpc.InvokeResponse{Return: props(`{'a':1,'b':'x'}`)}, nil
}

func (f *fake) List(req *pulumirpc.ListRequest, _ grpc.ServerStreamingServer[pulumirpc.ListResponse]) error {
	f.record(req)
	return nil
}

// upgrader takes things to schema version 1. Like an upstream one, only the label stops a second run.
type upgrader func(ctx context.Context, outputs resource.PropertyMap) error

func (upgrader) SchemaVersion(t tokens.Type) (int, bool) { return 1, t == thing }

func (upgrader) Reshape(tokens.Type, resource.PropertyMap) []migrate.Rule { return nil }

func (u upgrader) Upgrade(ctx context.Context, urn resource.URN, _, state migrate.State) (migrate.State, error) {
	result := migrate.State{ID: state.ID}
	version, err := bridgestate.Version(state.Outputs)
	if err != nil || urn.Type() != thing {
		return result, err
	}
	outputs := value.Clone(state.Outputs)
	if version == 0 {
		err = u(ctx, outputs)
		outputs[bridgestate.MetaKey], result.Outputs = bridgestate.Meta{}.WithVersion(1), outputs
	}
	if id, has := outputs["id"].V.(string); has {
		result.ID = resource.ID(id)
	}
	return result, err
}

const version1 = `'__meta':'{\'schema_version\':\'1\'}'`

func upgrading(edit func(resource.PropertyMap)) shim.Option {
	return shim.WithUpgrader(upgrader(func(_ context.Context, m resource.PropertyMap) error { edit(m); return nil }))
}

func moving(from, to resource.PropertyKey) shim.Option {
	return upgrading(func(m resource.PropertyMap) { m[to] = m[from]; delete(m, from) })
}

func prefixing(key resource.PropertyKey) shim.Option {
	return upgrading(func(m resource.PropertyMap) { m[key] = resource.NewProperty("/things/" + m[key].StringValue()) })
}

func rules(list ...migrate.Rule) shim.Option {
	return shim.WithRules(migrate.Set{Resources: map[tokens.Type]migrate.Resource{thing: {Rules: list}}})
}

// A run is one process of a shimmed provider, seen from the engine.
type run struct {
	pulumirpc.ResourceProviderClient
	t *testing.T

	mu    sync.Mutex
	lines []string
}

func (r *run) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.lines, "\n")
}

type starter func(t *testing.T, f *fake, opts ...shim.Option) *run

func serve(t *testing.T, f *fake, intercepted bool, opts ...shim.Option) *run {
	t.Helper()
	r := &run{t: t}
	opts = append(slices.Clip(opts), func(s *settings.Settings) {
		s.Log = func(severity diag.Severity, _ resource.URN, message string) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.lines = append(r.lines, string(severity)+": "+message)
		}
	})
	var server *grpc.Server
	if intercepted {
		interceptor, err := shim.UnaryServerInterceptor(opts...)
		require.NoError(t, err)
		server = grpc.NewServer(grpc.UnaryInterceptor(interceptor))
		pulumirpc.RegisterResourceProviderServer(server, f)
	} else {
		wrapped, err := shim.Wrap(f, opts...)
		require.NoError(t, err)
		server = grpc.NewServer()
		pulumirpc.RegisterResourceProviderServer(server, wrapped)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	r.ResourceProviderClient = pulumirpc.NewResourceProviderClient(conn)
	_, err = r.Configure(t.Context(), &pulumirpc.ConfigureRequest{AcceptSecrets: true})
	require.NoError(t, err)
	return r
}

func start(t *testing.T, f *fake, opts ...shim.Option) *run { return serve(t, f, false, opts...) }

// bothWays runs a test through Wrap and through UnaryServerInterceptor.
func bothWays(t *testing.T, name string, test func(*testing.T, starter)) {
	t.Run(name+"/Wrap", func(t *testing.T) { test(t, start) })
	t.Run(name+"/interceptor", func(t *testing.T) {
		test(t, func(t *testing.T, f *fake, opts ...shim.Option) *run { return serve(t, f, true, opts...) })
	})
}

// A step is a stored resource and its new inputs. By default it is thingURN, with the ID "1" and
// outputs equal to its inputs.
type step struct {
	urn, id               string
	inputs, outputs, news string
	ignore                []string
}

func (s step) diffRequest() *pulumirpc.DiffRequest {
	req := &pulumirpc.DiffRequest{
		Urn: s.urn, Id: s.id, OldInputs: props(s.inputs), Olds: props(s.outputs), News: props(s.news), IgnoreChanges: s.ignore,
	}
	if s.urn == "" {
		req.Urn = thingURN
	}
	if s.id == "" {
		req.Id = "1"
	}
	if s.outputs == "" {
		req.Olds = props(s.inputs)
	}
	return req
}

func updateRequest(d *pulumirpc.DiffRequest) *pulumirpc.UpdateRequest {
	return &pulumirpc.UpdateRequest{Urn: d.Urn, Id: d.Id, OldInputs: d.OldInputs, Olds: d.Olds, News: d.News, IgnoreChanges: d.IgnoreChanges}
}

func (s step) readRequest() *pulumirpc.ReadRequest {
	d := s.diffRequest()
	return &pulumirpc.ReadRequest{Urn: d.Urn, Id: d.Id, Inputs: d.OldInputs, Properties: d.Olds}
}

func (s step) deleteRequest() *pulumirpc.DeleteRequest {
	d := s.diffRequest()
	return &pulumirpc.DeleteRequest{Urn: d.Urn, Id: d.Id, OldInputs: d.OldInputs, Properties: d.Olds}
}

func (r *run) check(s step) *pulumirpc.CheckResponse {
	r.t.Helper()
	d := s.diffRequest()
	resp, err := r.Check(r.t.Context(), &pulumirpc.CheckRequest{Urn: d.Urn, Olds: d.OldInputs, News: d.News})
	require.NoError(r.t, err)
	return resp
}

// checked returns the Diff request that follows a successful Check.
func (r *run) checked(s step) *pulumirpc.DiffRequest {
	r.t.Helper()
	resp, req := r.check(s), s.diffRequest()
	require.Empty(r.t, resp.GetFailures())
	req.News = resp.GetInputs()
	return req
}

func (r *run) diff(req *pulumirpc.DiffRequest) *pulumirpc.DiffResponse {
	r.t.Helper()
	resp, err := r.Diff(r.t.Context(), req)
	require.NoError(r.t, err)
	return resp
}

func (r *run) update(req *pulumirpc.DiffRequest) *structpb.Struct {
	r.t.Helper()
	resp, err := r.Update(r.t.Context(), updateRequest(req))
	require.NoError(r.t, err)
	return resp.GetProperties()
}

func (r *run) read(s step) *pulumirpc.ReadResponse {
	r.t.Helper()
	resp, err := r.Read(r.t.Context(), s.readRequest())
	require.NoError(r.t, err)
	return resp
}

// requireStateOnly also holds the diff to naming no keys, or replaceOnChanges would replace.
func requireStateOnly(t *testing.T, resp *pulumirpc.DiffResponse) {
	t.Helper()
	require.True(t, proto.Equal(&pulumirpc.DiffResponse{Changes: some, HasDetailedDiff: true}, resp), "%v", resp)
}

// An oldState goes through every call that reads state.
type oldState struct {
	why string
	opt shim.Option
	step
	wantID, wantInputs, wantOutputs string
}

func eachOldState(t *testing.T, test func(*testing.T, oldState, *fake, *run)) {
	for _, s := range []oldState{
		{
			"a replacing input is renamed", rules(migrate.Rename("name", "dbName")),
			step{inputs: `{'name':'db'}`, news: `{'dbName':'db'}`}, "1", `{'dbName':'db'}`, `{'dbName':'db'}`,
		},
		{
			"an object becomes a list", rules(migrate.Wrap("limit")),
			step{inputs: `{'limit':{'n':5}}`, news: `{'limit':[{'n':5}]}`}, "1", `{'limit':[{'n':5}]}`, `{'limit':[{'n':5}]}`,
		},
		{
			"an upgrader that is not idempotent changes the ID", prefixing("id"),
			step{inputs: `{'a':1}`, outputs: `{'a':1,'id':'1'}`, news: `{'a':1}`},
			"/things/1", `{'a':1}`, `{'a':1,'id':'/things/1',` + version1 + `}`,
		},
		{
			"a rule changes the ID", rules(migrate.Rewrite("id", `\d+`, "/things/$0")),
			step{inputs: `{'a':1}`, outputs: `{'a':1,'id':'1'}`, news: `{'a':1}`}, "/things/1", `{'a':1}`, `{'a':1,'id':'/things/1'}`,
		},
	} {
		bothWays(t, s.why, func(t *testing.T, start starter) {
			f := &fake{replaces: []string{"dbName", "limit"}}
			test(t, s, f, start(t, f, s.opt))
		})
	}
}
