package programs

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

// migrating has a board whose state migration renames a child from `before` to `after`. The SDK in go.mod is older than
// state migrations, so their messages are written by field number.
type migrating struct {
	*native.Provider
	address string
}

const (
	stateMigrationsField protowire.Number = 43 // of a registration
	newStateField        protowire.Number = 1  // of a migration's response
	successorsField      protowire.Number = 2
)

func field(number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
}

type renaming struct {
	pulumirpc.UnimplementedCallbacksServer
}

var oldChild = regexp.MustCompile(`urn:[^"]*::before`)

func (renaming) Invoke(_ context.Context, req *pulumirpc.CallbackInvokeRequest) (*pulumirpc.CallbackInvokeResponse, error) {
	_, _, urnLength := protowire.ConsumeField(req.GetRequest())
	oldState, _ := protowire.ConsumeBytes(req.GetRequest()[urnLength+1:])
	from := oldChild.Find(oldState)
	if from == nil {
		return &pulumirpc.CallbackInvokeResponse{}, nil
	}
	to := []byte(strings.TrimSuffix(string(from), "before") + "after")
	successor := append(field(1, from), field(2, to)...)
	response := append(field(newStateField, bytes.ReplaceAll(oldState, from, to)), field(successorsField, successor)...)
	return &pulumirpc.CallbackInvokeResponse{Response: response}, nil
}

func serveMigrations() error {
	m := &migrating{Provider: nativeProvider()}
	m.Components = true
	return servePlugin(func(s *grpc.Server) {
		pulumirpc.RegisterResourceProviderServer(s, m)
		pulumirpc.RegisterCallbacksServer(s, renaming{})
	}, func(address string) { m.address = address })
}

func (m *migrating) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (_ *pulumirpc.ConstructResponse, err error) {
	conn, err := dial(req.GetMonitorEndpoint())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	monitor := pulumirpc.NewResourceMonitorClient(conn)

	callback, err := proto.Marshal(&pulumirpc.Callback{Target: m.address, Token: "rename"})
	if err != nil {
		return nil, err
	}
	registration := &pulumirpc.RegisterResourceRequest{Type: req.GetType(), Name: req.GetName(), Parent: req.GetParent()}
	registration.ProtoReflect().SetUnknown(field(stateMigrationsField, callback))
	board, err := monitor.RegisterResource(ctx, registration)
	if err != nil {
		return nil, err
	}
	_, err = monitor.RegisterResource(ctx, &pulumirpc.RegisterResourceRequest{
		Type: string(native.Note), Name: req.GetInputs().GetFields()["child"].GetStringValue(), Parent: board.GetUrn(),
		Custom: true, Version: m.Version,
		Object: &structpb.Struct{Fields: map[string]*structpb.Value{"name": structpb.NewStringValue("pinned")}},
	})
	return &pulumirpc.ConstructResponse{Urn: board.GetUrn()}, err
}

func TestStateMigrationsOfTheProgram(t *testing.T) {
	t.Parallel()
	board := func(release acme.Release, child string) engine.Program {
		return engine.Program{Release: release, Resources: engine.Resources{
			"board": {Type: native.Board, Properties: engine.Map{"child": child}},
		}}
	}
	s := newStack(t).install(acme.Name, "migrations")
	s.Env = append(s.Env, "PULUMI_EXPERIMENTAL=false") // with it every preview makes an update plan, which they rule out
	s.up(board(acme.Old, "before"))
	rules := engine.TempFile(t, "rules.yaml", native.Rules)

	s.each("pending, with no upgrade", func(t *testing.T, s stack) {
		s.write(board(acme.Old, "after")).upgrade(report.Current, "--protect")
	})
	s.each("pending in an upgrade", func(t *testing.T, s stack) {
		o := s.write(board(acme.New, "after")).upgrade(report.Blocked, "--rules", rules)
		require.Len(t, o.Blocked, 1)
		assert.Contains(t, o.Blocked[0].Fix, "Run `pulumi up` with that migration on the old provider version first")

		require.Empty(t, s.write(board(acme.Old, "after")).Up(t).Writes())
		s.write(board(acme.New, "after")).upgrade(report.Upgraded, "--rules", rules)
		assert.Equal(t, native.Token("pinned"), s.MustExport(t).Resource("after").Outputs["token"])
		s.assertSettled()
	})
}
