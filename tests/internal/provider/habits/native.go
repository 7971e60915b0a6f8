package habits

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// NativeServer returns the release as a provider that is not bridged. It declares no support for previews
// and ignores their flag, so a previewed Create or Update would reach the cloud.
func (p Plugin) NativeServer() pulumirpc.ResourceProviderServer {
	server := &nativeServer{plugin: p, backends: map[tokens.Type]backend{}}
	for _, b := range p.backends() {
		server.backends[b.Token()] = b
	}
	return server
}

type nativeServer struct {
	pulumirpc.UnimplementedResourceProviderServer
	plugin   Plugin
	backends map[tokens.Type]backend
}

func (s *nativeServer) backendOf(urn string) backend { return s.backends[resource.URN(urn).Type()] }

func (s *nativeServer) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: string(s.plugin.Release)}, nil
}

func (s *nativeServer) GetSchema(context.Context, *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	schema, err := s.plugin.Schema()
	return &pulumirpc.GetSchemaResponse{Schema: string(schema)}, err
}

func (*nativeServer) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{}, nil
}

func (*nativeServer) Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

func (s *nativeServer) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	resp, inputs := &pulumirpc.CheckResponse{Inputs: req.GetNews()}, req.GetNews().AsMap()
	for name, a := range s.backendOf(req.GetUrn()).attributes() {
		value := field(inputs, name)
		if a.Validate == nil || value == "" || value == plugin.UnknownStringValue {
			continue
		}
		if err := a.Validate(value); err != nil {
			resp.Failures = append(resp.Failures, &pulumirpc.CheckFailure{Property: name, Reason: err.Error()})
		}
	}
	return resp, nil
}

func (s *nativeServer) Diff(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	b, state, inputs := s.backendOf(req.GetUrn()), req.GetOlds().AsMap(), req.GetNews().AsMap()
	resp := &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE, DeleteBeforeReplace: b.DeletesFirst}
	attributes := b.attributes()
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		a, wanted := attributes[name], canonical(name, inputs[name])
		if a.Computed && wanted == nil || reflect.DeepEqual(canonical(name, state[name]), wanted) {
			continue
		}
		resp.Changes, resp.Diffs = pulumirpc.DiffResponse_DIFF_SOME, append(resp.Diffs, name)
		if a.ForceNew {
			resp.Replaces = append(resp.Replaces, name)
		}
	}
	return resp, b.vetSize(state["size"], inputs["size"])
}

func (s *nativeServer) Create(_ context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	b := s.backendOf(req.GetUrn())
	state, err := b.create(req.GetProperties().AsMap())
	outputs, encodeErr := nativeOutputs(b, state)
	return &pulumirpc.CreateResponse{Id: field(state, "id"), Properties: outputs}, errors.Join(err, encodeErr)
}

func (s *nativeServer) Read(_ context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	b := s.backendOf(req.GetUrn())
	state, err := b.read(nativeState(req.GetId(), req.GetProperties()))
	outputs, encodeErr := nativeOutputs(b, state)
	resp := &pulumirpc.ReadResponse{Id: field(state, "id"), Properties: outputs, Inputs: req.GetInputs()}
	return resp, errors.Join(err, encodeErr)
}

func (s *nativeServer) Update(_ context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	b := s.backendOf(req.GetUrn())
	state, err := b.update(nativeState(req.GetId(), req.GetOlds()), req.GetNews().AsMap())
	outputs, encodeErr := nativeOutputs(b, state)
	return &pulumirpc.UpdateResponse{Properties: outputs}, errors.Join(err, encodeErr)
}

func (s *nativeServer) Delete(_ context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.backendOf(req.GetUrn()).delete(req.GetProperties().AsMap())
}

func nativeState(id string, outputs *structpb.Struct) cloud.Object {
	state := cloud.Object{"id": id}
	maps.Copy(state, outputs.AsMap())
	return state
}

// nativeOutputs has the ID only where an update can change it, since an Update has no other place for it.
func nativeOutputs(b backend, state cloud.Object) (*structpb.Struct, error) {
	outputs := maps.Clone(state)
	if b.ID != MutableID {
		delete(outputs, "id")
	}
	return structpb.NewStruct(outputs)
}
