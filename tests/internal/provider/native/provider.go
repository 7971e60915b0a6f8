// Package native is a small provider that is not bridged. In its new release a note's replacing input
// `tag` has become the list `labels`, and its secret output `key` has become `token`.
package native

import (
	"context"
	"encoding/json"
	"maps"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// The provider's releases.
const (
	Old = "1.0.0"
	New = "2.0.0"
)

// Note is the provider's resource, when its package is acme.
const Note tokens.Type = "acme:index:Note"

// Rules is what the new release would declare.
const Rules = `version: 1
provider: {name: acme, since: 2.0.0}
resources:
  acme:index:Note:
    rules:
      - rename: {from: tag, to: labels}
      - wrap: labels
      - rename: {from: key, to: token}
`

// A Provider is one release. Like many small providers it leaves all but replacements to the engine's diff.
type Provider struct {
	pulumirpc.UnimplementedResourceProviderServer
	Name, Version string
	Cloud         cloud.Cloud
	// Components makes it serve [Board], for which the engine demands that it accept secrets.
	Components bool
	// BeforeCreate, if set, runs before a note is stored.
	BeforeCreate func()
	// Untyped are further inputs, of any type.
	Untyped []string

	parameterization *schema.ParameterizationSpec
}

func (p *Provider) names() (labels, token string) {
	if p.Version == Old {
		return "tag", "key"
	}
	return "labels", "token"
}

// GetPluginInfo gives the version.
func (p *Provider) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: p.Version}, nil
}

// GetSchema describes the release.
func (p *Provider) GetSchema(context.Context, *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	text := schema.PropertySpec{TypeSpec: schema.TypeSpec{Type: "string"}}
	labels, token := p.names()
	inputs := map[string]schema.PropertySpec{"name": text, "text": text, labels: text}
	if p.Version != Old {
		inputs[labels] = schema.PropertySpec{TypeSpec: schema.TypeSpec{Type: "array", Items: &text.TypeSpec}}
	}
	for _, name := range p.Untyped {
		inputs[name] = schema.PropertySpec{TypeSpec: schema.TypeSpec{Ref: "pulumi.json#/Any"}}
	}
	outputs := maps.Clone(inputs)
	outputs[token] = text
	resources := map[string]schema.ResourceSpec{
		p.Name + ":index:Note": {InputProperties: inputs, ObjectTypeSpec: schema.ObjectTypeSpec{Properties: outputs}},
	}
	if p.Components {
		resources[string(Board)] = schema.ResourceSpec{IsComponent: true, InputProperties: map[string]schema.PropertySpec{"child": text}}
	}
	data, err := json.Marshal(schema.PackageSpec{Name: p.Name, Version: p.Version, Resources: resources, Parameterization: p.parameterization})
	return &pulumirpc.GetSchemaResponse{Schema: string(data)}, err
}

// Configure accepts no secrets unless it must, so that marks are the engine's or the shim's to restore.
func (p *Provider) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{SupportsPreview: true, AcceptSecrets: p.Components}, nil
}

// Cancel has nothing to stop.
func (p *Provider) Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

// Check accepts anything.
func (p *Provider) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

// Diff replaces a note whose name or labels change.
func (p *Provider) Diff(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	labels, _ := p.names()
	resp := &pulumirpc.DiffResponse{}
	for _, key := range []string{"name", labels} {
		if !proto.Equal(req.GetOldInputs().GetFields()[key], req.GetNews().GetFields()[key]) {
			resp.Changes, resp.Replaces = pulumirpc.DiffResponse_DIFF_SOME, append(resp.Replaces, key)
		}
	}
	return resp, nil
}

func (p *Provider) outputs(inputs *structpb.Struct) (id string, outputs *structpb.Struct) {
	_, token := p.names()
	id = inputs.GetFields()["name"].GetStringValue()
	outputs = proto.CloneOf(inputs)
	outputs.Fields[token] = structpb.NewStringValue(Token(id))
	return id, outputs
}

// Token is the credential of the note with a name.
func Token(name string) string { return "hunter2-" + strings.ToUpper(name) }

// Create stores a note under its name.
func (p *Provider) Create(_ context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	id, outputs := p.outputs(req.GetProperties())
	if req.GetPreview() {
		return &pulumirpc.CreateResponse{Properties: outputs}, nil
	}
	if p.BeforeCreate != nil {
		p.BeforeCreate()
	}
	return &pulumirpc.CreateResponse{Id: id, Properties: outputs}, p.Cloud.Create("note", id, req.GetProperties().AsMap())
}

// Update rewrites a note.
func (p *Provider) Update(_ context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	_, outputs := p.outputs(req.GetNews())
	if req.GetPreview() {
		return &pulumirpc.UpdateResponse{Properties: outputs}, nil
	}
	return &pulumirpc.UpdateResponse{Properties: outputs}, p.Cloud.Update("note", req.GetId(), req.GetNews().AsMap())
}

// Delete removes a note.
func (p *Provider) Delete(_ context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, p.Cloud.Delete("note", req.GetId())
}
