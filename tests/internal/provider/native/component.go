package native

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/structpb"
)

// Board is a component with one note, whose logical name is the input `child`.
const Board tokens.Type = "acme:index:Board"

// Construct registers a board and its note.
func (p *Provider) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	conn, err := grpc.NewClient(req.GetMonitorEndpoint(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	monitor := pulumirpc.NewResourceMonitorClient(conn)
	board, err := monitor.RegisterResource(ctx, &pulumirpc.RegisterResourceRequest{Type: req.GetType(), Name: req.GetName(), Parent: req.GetParent()})
	if err != nil {
		return nil, err
	}
	_, err = monitor.RegisterResource(ctx, &pulumirpc.RegisterResourceRequest{
		Type: string(Note), Name: req.GetInputs().GetFields()["child"].GetStringValue(), Parent: board.GetUrn(), Custom: true, Version: p.Version,
		Object: &structpb.Struct{Fields: map[string]*structpb.Value{"name": structpb.NewStringValue("pinned")}},
	})
	return &pulumirpc.ConstructResponse{Urn: board.GetUrn()}, err
}
