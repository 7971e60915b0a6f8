package native

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

type copiesInputs struct{ decisive }

func (copiesInputs) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{SupportsPreview: true, AcceptSecrets: true}, nil
}

func addCopy(outputs, inputs *structpb.Struct) {
	outputs.Fields["__inputs"] = structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{
		resource.SigKey: structpb.NewStringValue(resource.SecretSig), "value": structpb.NewStructValue(inputs),
	}})
}

func (p copiesInputs) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	resp, err := p.Provider.Create(ctx, req)
	addCopy(resp.GetProperties(), req.GetProperties())
	return resp, err
}

func (p copiesInputs) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	resp, err := p.Provider.Update(ctx, req)
	addCopy(resp.GetProperties(), req.GetNews())
	return resp, err
}

func (p copiesInputs) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	req = proto.CloneOf(req)
	req.OldInputs = req.GetOlds().GetFields()["__inputs"].GetStructValue().GetFields()["value"].GetStructValue()
	resp, err := p.decisive.Diff(ctx, req)
	for _, key := range []string{"sku", "members"} {
		if err == nil && !proto.Equal(req.GetOldInputs().GetFields()[key], req.GetNews().GetFields()[key]) {
			resp.Changes, resp.Replaces = pulumirpc.DiffResponse_DIFF_SOME, append(resp.Replaces, key)
		}
	}
	return resp, err
}
