package aliases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

// A transform gives each moved resource of one program its old URN as an alias. It is a stack transform,
// so it also reaches the children of components whose providers have no stub.
type transform struct {
	pulumirpc.UnimplementedCallbacksServer
	stack   tokens.QName
	project tokens.PackageName
	oldURNs map[resource.URN]resource.URN
	claims  *claims
	// watch sees each registration, maybe several times, and the stored resource that it is. An error from it fails
	// the registration.
	watch func(urn, stored resource.URN) error

	monitor pulumirpc.ResourceMonitorClient
	address string
}

// The transform's tokens. With the second it only watches.
const (
	aliasingToken = "stateshim-aliases"
	watchingToken = "stateshim-watch"
)

func newTransform(run *pulumirpc.RunRequest, plan *moves.Plan, watch func(urn, stored resource.URN) error) (*transform, error) {
	oldURNs, err := oldURNsOf(plan)
	return &transform{
		stack: tokens.QName(run.GetStack()), project: tokens.PackageName(run.GetProject()),
		oldURNs: oldURNs, claims: newClaims(plan.Stored()), watch: watch,
	}, err
}

// oldURNsOf returns the old URN of each new one, or the moves that no alias can make.
func oldURNsOf(plan *moves.Plan) (map[resource.URN]resource.URN, error) {
	oldURNs := map[resource.URN]resource.URN{}
	var err error
	for from, to := range plan.URNs() {
		// The engine matches a resource's own URN before its aliases.
		if _, vacated := plan.URNs()[to]; vacated {
			err = errors.Join(err, fmt.Errorf("%s is to take a name that another resource gives up, "+
				"which an alias cannot do; use `stateshim mv`", from))
		}
		oldURNs[to] = from
	}
	return oldURNs, err
}

// register adds the transform to a resource monitor, before its program starts. Call stop after the operation.
func (a *transform) register(ctx context.Context, monitor string) (stop func(), err error) {
	conn, err := relay.Dial(monitor)
	if err != nil {
		return nil, err
	}
	listener, err := relay.Listen()
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32))
	pulumirpc.RegisterCallbacksServer(server, a)
	go func() { _ = server.Serve(listener) }() // it returns when stopped
	stop = func() {
		server.Stop()
		_ = conn.Close()
	}
	a.monitor = pulumirpc.NewResourceMonitorClient(conn)
	a.address = listener.Addr().String()
	if err := a.addTransform(ctx, aliasingToken); err != nil {
		stop()
		return nil, fmt.Errorf("the engine takes no stack transform: %w; upgrade Pulumi, or use `stateshim mv`", err)
	}
	return stop, nil
}

func (a *transform) addTransform(ctx context.Context, token string) error {
	_, err := a.monitor.RegisterStackTransform(ctx, &pulumirpc.Callback{Target: a.address, Token: token})
	return err
}

// watchLast has handlers for a relayed monitor. A program's own stack transform may add aliases, so the watch
// follows each one.
func (a *transform) watchLast(monitor *relay.Relay) map[string]relay.Handler {
	register := func(stream grpc.ServerStream) error {
		req, resp := &pulumirpc.Callback{}, &emptypb.Empty{}
		if err := stream.RecvMsg(req); err != nil {
			return err
		}
		if _, err := monitor.Call(stream.Context(), req, resp); err != nil {
			return err
		}
		if err := a.addTransform(stream.Context(), watchingToken); err != nil {
			return err
		}
		return stream.SendMsg(resp)
	}
	return map[string]relay.Handler{pulumirpc.ResourceMonitor_RegisterStackTransform_FullMethodName: register}
}

// Invoke transforms one registration. What its answer leaves out stays as it is.
func (a *transform) Invoke(
	_ context.Context, call *pulumirpc.CallbackInvokeRequest,
) (*pulumirpc.CallbackInvokeResponse, error) {
	req := &pulumirpc.TransformRequest{}
	if err := proto.Unmarshal(call.GetRequest(), req); err != nil {
		return nil, err
	}
	parent, options := resource.URN(req.GetParent()), req.GetOptions()
	urn := childURN(a.stack, a.project, parent, tokens.Type(req.GetType()), req.GetName())
	resp := &pulumirpc.TransformResponse{}
	if old, moved := a.oldURNs[urn]; moved && call.GetToken() == aliasingToken {
		options = cmp.Or(options, &pulumirpc.TransformResourceOptions{})
		options.Aliases = append(options.Aliases, &pulumirpc.Alias{Alias: &pulumirpc.Alias_Urn{Urn: string(old)}})
		resp.Options = options
	}
	if err := a.watch(urn, a.claims.of(urn, parent, options.GetAliases())); err != nil {
		return nil, err
	}
	answer, err := proto.Marshal(resp)
	return &pulumirpc.CallbackInvokeResponse{Response: answer}, err
}
