package host

import (
	"io"
	"net"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/migrate"
)

const configRules = "version: 1\nprovider: {name: acme, since: 2.0.0}\nconfig:\n  - rename: {from: zone, to: region}\n"

// A releasedBinary answers the methods that it has an answer for, and keeps the last request.
type releasedBinary struct {
	answers  map[string]proto.Message
	requests chan *emptypb.Empty
}

func (b releasedBinary) serve(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	answer, req := b.answers[method[strings.LastIndex(method, "/")+1:]], &emptypb.Empty{}
	if answer == nil {
		return status.Error(codes.Unimplemented, "not in this release")
	}
	if err := stream.RecvMsg(req); err != nil {
		return err
	}
	select {
	case <-b.requests:
	default:
	}
	b.requests <- req
	return stream.SendMsg(answer)
}

func (b releasedBinary) received(t *testing.T, into proto.Message) {
	t.Helper()
	require.NoError(t, proto.Unmarshal((<-b.requests).ProtoReflect().GetUnknown(), into))
}

func relayedBinary(t *testing.T, version string, answers map[string]proto.Message) (releasedBinary, *grpc.ClientConn) {
	t.Helper()
	binary := releasedBinary{answers, make(chan *emptypb.Empty, 1)}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer(grpc.UnknownServiceHandler(binary.serve))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)

	set, err := migrate.Parse("fix.yaml", []byte(configRules))
	require.NoError(t, err)
	file, err := NewRuleFile("fix.yaml", set)
	require.NoError(t, err)
	rules, err := ApplyRules([]RuleFile{file})
	require.NoError(t, err)
	s := &invocation{Config: Config{Interceptors: []Interceptor{rules}}, Messages: &Messages{stderr: io.Discard}}
	r, err := s.connect(stub.Report{Plugin: stub.Plugin{Kind: stub.Provider, Name: "acme", Version: version}, Port: listener.Addr().(*net.TCPAddr).Port}, nil)
	require.NoError(t, err)
	t.Cleanup(r.Close)
	conn, err := grpc.NewClient(r.Address(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return binary, conn
}

func structOf(t *testing.T, fields map[string]any) *structpb.Struct {
	t.Helper()
	s, err := structpb.NewStruct(fields)
	require.NoError(t, err)
	return s
}

func TestUnknownFieldsPassTheShim(t *testing.T) {
	const future = 900
	note := structOf(t, map[string]any{"name": "a"})
	req := &pulumirpc.CreateRequest{Urn: "urn:pulumi:dev::shop::acme:index:Note::a", Properties: note}
	answer := &pulumirpc.CreateResponse{Id: "a", Properties: note}
	rpc.SetUnknown(req, future, note)
	rpc.SetUnknown(answer, future, note)
	binary, conn := relayedBinary(t, "2.0.0", map[string]proto.Message{"Create": answer})

	resp, err := pulumirpc.NewResourceProviderClient(conn).Create(t.Context(), req)
	require.NoError(t, err)
	require.True(t, proto.Equal(answer, resp), resp)
	got := &pulumirpc.CreateRequest{}
	binary.received(t, got)
	require.True(t, proto.Equal(req, got), got)
}

func TestCheckConfig2GetsTheRulesOfItsVersion(t *testing.T) {
	const method, olds, news, future = "/pulumirpc.ResourceProvider/CheckConfig2", 4, 5, 900
	for version, key := range map[string]string{"1.9.0": "zone", "2.0.0": "region"} {
		t.Run(version, func(t *testing.T) {
			want := structOf(t, map[string]any{key: "north"})
			binary, conn := relayedBinary(t, version, map[string]proto.Message{"CheckConfig2": &pulumirpc.CheckResponse{Inputs: want}})
			req := &emptypb.Empty{}
			req.ProtoReflect().SetUnknown(protowire.AppendString([]byte{1<<3 | 2}, "urn:pulumi:dev::shop::pulumi:providers:acme::default"))
			rpc.SetUnknown(req, olds, structOf(t, map[string]any{"zone": "north"}))
			rpc.SetUnknown(req, news, want)
			rpc.SetUnknown(req, future, want)
			resp := &pulumirpc.CheckResponse{}
			require.NoError(t, conn.Invoke(t.Context(), method, req, resp))
			require.Equal(t, want.AsMap(), resp.GetInputs().AsMap())

			got := <-binary.requests
			for _, field := range []protowire.Number{olds, news, future} {
				config := &structpb.Struct{}
				require.NoError(t, proto.Unmarshal(rpc.Unknown(got, field), config))
				require.Equal(t, want.AsMap(), config.AsMap(), field)
			}
		})
	}
	t.Run("a binary without it says so, and the engine falls back", func(t *testing.T) {
		_, conn := relayedBinary(t, "2.0.0", nil)
		require.Equal(t, codes.Unimplemented, status.Code(conn.Invoke(t.Context(), method, &emptypb.Empty{}, &emptypb.Empty{})))
	})
}

func TestListGetsSecretsOnlyIfAccepted(t *testing.T) {
	secret := map[string]any{sig.Key: sig.Secret, "value": "hunter2"}
	for accepts, want := range map[bool]any{false: "hunter2", true: secret} {
		binary, conn := relayedBinary(t, "2.0.0", map[string]proto.Message{
			"Configure": &pulumirpc.ConfigureResponse{AcceptSecrets: accepts}, "List": &pulumirpc.ListResponse{},
		})
		client := pulumirpc.NewResourceProviderClient(conn)
		configured, err := client.Configure(t.Context(), &pulumirpc.ConfigureRequest{AcceptSecrets: true})
		require.NoError(t, err)
		require.True(t, configured.GetAcceptSecrets())
		stream, err := client.List(t.Context(), &pulumirpc.ListRequest{Query: structOf(t, map[string]any{"token": secret})})
		require.NoError(t, err)
		_, err = stream.Recv()
		require.NoError(t, err)
		got := &pulumirpc.ListRequest{}
		binary.received(t, got)
		require.Equal(t, want, got.GetQuery().AsMap()["token"])
	}
}

func TestFailedHandshakeStaysFailed(t *testing.T) {
	_, conn := relayedBinary(t, "1.0.0", map[string]proto.Message{
		"Parameterize": &pulumirpc.ParameterizeResponse{Name: "acme", Version: "2.0.0"}, "Configure": &pulumirpc.ConfigureResponse{},
	})
	client := pulumirpc.NewResourceProviderClient(conn)
	_, err := client.Handshake(t.Context(), &pulumirpc.ProviderHandshakeRequest{})
	require.Equal(t, codes.Unimplemented, status.Code(err))

	_, err = client.Parameterize(t.Context(), &pulumirpc.ParameterizeRequest{})
	require.NoError(t, err)
	configured, err := client.Configure(t.Context(), &pulumirpc.ConfigureRequest{AcceptSecrets: true})
	require.NoError(t, err)
	require.True(t, configured.GetAcceptSecrets(), "with no handshake, only Configure can ask for the marks")
}

func TestParameterizingAConfiguredProviderKeepsItsRulesAndMarks(t *testing.T) {
	binary, conn := relayedBinary(t, "2.0.0", map[string]proto.Message{
		"Parameterize": &pulumirpc.ParameterizeResponse{Name: "extension", Version: "1.0.0"},
		"Configure":    &pulumirpc.ConfigureResponse{}, "DiffConfig": &pulumirpc.DiffResponse{}, "Diff": &pulumirpc.DiffResponse{},
	})
	client := pulumirpc.NewResourceProviderClient(conn)
	_, err := client.Configure(t.Context(), &pulumirpc.ConfigureRequest{AcceptSecrets: true})
	require.NoError(t, err)
	_, err = client.Parameterize(t.Context(), &pulumirpc.ParameterizeRequest{})
	require.NoError(t, err)

	got := &pulumirpc.DiffRequest{}
	_, err = client.DiffConfig(t.Context(), &pulumirpc.DiffRequest{News: structOf(t, map[string]any{"zone": "north"})})
	require.NoError(t, err)
	binary.received(t, got)
	require.Equal(t, map[string]any{"region": "north"}, got.GetNews().AsMap())

	secret := map[string]any{"token": map[string]any{sig.Key: sig.Secret, "value": "hunter2"}}
	_, err = client.Diff(t.Context(), &pulumirpc.DiffRequest{Urn: "urn:pulumi:dev::shop::acme:index:Note::a", News: structOf(t, secret)})
	require.NoError(t, err)
	binary.received(t, got)
	require.Equal(t, map[string]any{"token": "hunter2"}, got.GetNews().AsMap())
}
