package host

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

// aliases gives each moved resource of one program its old URN as an alias. It is a stack transform,
// so it also reaches the children of components whose providers have no stub.
type aliases struct {
	pulumirpc.UnimplementedCallbacksServer
	stack   tokens.QName
	project tokens.PackageName
	oldURNs map[resource.URN]resource.URN
	// watch, if not nil, sees each registration. An error from it fails the registration.
	watch func(resource.URN, *pulumirpc.TransformRequest) error
}

func newAliases(run *pulumirpc.RunRequest, plan *moves.Plan) (*aliases, error) {
	oldURNs, err := oldURNsOf(plan)
	stack, project := tokens.QName(run.GetStack()), tokens.PackageName(run.GetProject())
	return &aliases{stack: stack, project: project, oldURNs: oldURNs}, err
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
func (a *aliases) register(ctx context.Context, monitor string) (stop func(), err error) {
	conn, err := relay.Dial(monitor)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	listener, err := relay.Listen()
	if err != nil {
		return nil, err
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32))
	pulumirpc.RegisterCallbacksServer(server, a)
	go func() { _ = server.Serve(listener) }() // it returns when stopped
	callback := &pulumirpc.Callback{Target: listener.Addr().String(), Token: "stateshim-aliases"}
	if _, err := pulumirpc.NewResourceMonitorClient(conn).RegisterStackTransform(ctx, callback); err != nil {
		server.Stop()
		return nil, fmt.Errorf("the engine takes no stack transform: %w; upgrade Pulumi, or use `stateshim mv`", err)
	}
	return server.Stop, nil
}

// Invoke transforms one registration. What its answer leaves out stays as it is.
func (a *aliases) Invoke(
	_ context.Context, call *pulumirpc.CallbackInvokeRequest,
) (*pulumirpc.CallbackInvokeResponse, error) {
	req := &pulumirpc.TransformRequest{}
	if err := proto.Unmarshal(call.GetRequest(), req); err != nil {
		return nil, err
	}
	var parentType tokens.Type
	if parent := resource.URN(req.GetParent()); parent.IsValid() && parent.QualifiedType() != resource.RootStackType {
		parentType = parent.QualifiedType()
	}
	urn := resource.NewURN(a.stack, a.project, parentType, tokens.Type(req.GetType()), req.GetName())
	if a.watch != nil {
		if err := a.watch(urn, req); err != nil {
			return nil, err
		}
	}
	resp := &pulumirpc.TransformResponse{}
	if old, moved := a.oldURNs[urn]; moved {
		resp.Options = &pulumirpc.TransformResourceOptions{}
		proto.Merge(resp.Options, req.GetOptions())
		alias := &pulumirpc.Alias{Alias: &pulumirpc.Alias_Urn{Urn: string(old)}}
		resp.Options.Aliases = append(resp.Options.Aliases, alias)
	}
	answer, err := proto.Marshal(resp)
	return &pulumirpc.CallbackInvokeResponse{Response: answer}, err
}
