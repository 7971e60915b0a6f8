package aliases

import (
	"context"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

const logsURN = "urn:pulumi:dev::shop::a:b:C::logs"

type transformList struct {
	pulumirpc.UnimplementedResourceMonitorServer
	added chan *pulumirpc.Callback
}

func (l transformList) RegisterStackTransform(_ context.Context, c *pulumirpc.Callback) (*emptypb.Empty, error) {
	l.added <- c
	return &emptypb.Empty{}, nil
}

func TestAnAliasFromTheProgramsOwnTransformIsSeen(t *testing.T) {
	listener, err := relay.Listen()
	require.NoError(t, err)
	server, engine := grpc.NewServer(), transformList{added: make(chan *pulumirpc.Callback, 3)}
	pulumirpc.RegisterResourceMonitorServer(server, engine)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	state, err := export.Parse("state", []byte(`{"version": 3, "deployment": {"resources": [{"urn": "`+logsURN+`", "type": "a:b:C"}]}}`))
	require.NoError(t, err)
	plan, err := moves.NewPlan(state, moves.Set{})
	require.NoError(t, err)
	var claimed resource.URN
	transform, err := newTransform(&pulumirpc.RunRequest{Stack: "dev", Project: "shop"}, plan, func(_, stored resource.URN) error {
		claimed = stored
		return nil
	})
	require.NoError(t, err)
	stop, err := transform.register(t.Context(), listener.Addr().String())
	require.NoError(t, err)
	defer stop()
	monitor, err := relay.New(listener.Addr().String())
	require.NoError(t, err)
	monitor.Serve(transform.watchLast(monitor))
	defer monitor.Close()

	program, err := relay.Dial(monitor.Address())
	require.NoError(t, err)
	defer program.Close()
	own := &pulumirpc.Callback{Token: "own"}
	_, err = pulumirpc.NewResourceMonitorClient(program).RegisterStackTransform(t.Context(), own)
	require.NoError(t, err)
	require.Len(t, engine.added, 3)
	assert.Equal(t, []string{aliasingToken, "own"}, []string{(<-engine.added).GetToken(), (<-engine.added).GetToken()})

	alias := &pulumirpc.Alias{Alias: &pulumirpc.Alias_Urn{Urn: logsURN}}
	request, err := proto.Marshal(&pulumirpc.TransformRequest{
		Name: "audit", Type: string(resource.URN(logsURN).Type()),
		Options: &pulumirpc.TransformResourceOptions{Aliases: []*pulumirpc.Alias{alias}},
	})
	require.NoError(t, err)
	last := (<-engine.added).GetToken()
	_, err = transform.Invoke(t.Context(), &pulumirpc.CallbackInvokeRequest{Token: last, Request: request})
	require.NoError(t, err)
	assert.EqualValues(t, logsURN, claimed)
}
