package native

import (
	"context"
	"fmt"
	"path/filepath"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// A Habit is something that real providers do and a shim might not expect.
type Habit string

// The habits.
const (
	// NoPreview does not declare SupportsPreview, and so takes every Create and Update for a real one.
	NoPreview Habit = "no-preview"
	// OwnID has an output named id, and a Diff that crashes without the required input name.
	OwnID Habit = "own-id"
	// RefreshFirst asks for a refresh before every update.
	RefreshFirst Habit = "refresh-first"
	// IgnoresText sees no change in the input text, whatever it is.
	IgnoresText Habit = "ignores-text"
	// CopiesInputs keeps its inputs in the secret output __inputs, and diffs against that.
	CopiesInputs Habit = "copies-inputs"
	// StrictConfig has the provider replaced on any difference in its config. The new release adds a default to that.
	StrictConfig Habit = "strict-config"
)

// With returns the provider with a habit. Its Diff also says so when it finds no change.
func (p *Provider) With(habit Habit) (pulumirpc.ResourceProviderServer, error) {
	switch base := (decisive{p}); habit {
	case NoPreview:
		return noPreview{base}, nil
	case OwnID:
		return ownID{base}, nil
	case RefreshFirst:
		return refreshFirst{base}, nil
	case CopiesInputs:
		p.Untyped = []string{"sku", "members"}
		return copiesInputs{base}, nil
	case StrictConfig:
		return strictConfig{base}, nil
	case IgnoresText:
		return ignoresText{base}, nil
	}
	return nil, fmt.Errorf("there is no habit %q", habit)
}

type decisive struct{ *Provider }

func (p decisive) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	resp, err := p.Provider.Diff(ctx, req)
	switch {
	case err != nil || resp.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME:
	case proto.Equal(req.GetOldInputs().GetFields()["text"], req.GetNews().GetFields()["text"]):
		resp.Changes = pulumirpc.DiffResponse_DIFF_NONE
	default:
		resp.Changes, resp.Diffs = pulumirpc.DiffResponse_DIFF_SOME, []string{"text"}
	}
	return resp, err
}

type noPreview struct{ decisive }

func (noPreview) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{}, nil
}

func (p noPreview) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return p.Provider.Create(ctx, &pulumirpc.CreateRequest{Properties: req.GetProperties()})
}

func (p noPreview) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	return p.Provider.Update(ctx, &pulumirpc.UpdateRequest{Id: req.GetId(), News: req.GetNews()})
}

// DiffedIDs is the log of the IDs that a provider with the habit [OwnID] was asked to compare.
func DiffedIDs(c cloud.Cloud) cloud.Log[string] {
	return cloud.Log[string]{Path: filepath.Join(c.Dir, "diffs.log")}
}

type ownID struct{ decisive }

func (p ownID) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	resp, err := p.Provider.Create(ctx, req)
	resp.Properties.Fields["id"] = structpb.NewStringValue(resp.GetId())
	return resp, err
}

func (p ownID) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	if err := DiffedIDs(p.Cloud).Append(req.GetId()); err != nil {
		return nil, err
	}
	if req.GetNews().GetFields()["name"] == nil {
		panic("a note has no name")
	}
	return p.decisive.Diff(ctx, req)
}

type refreshFirst struct{ decisive }

func (p refreshFirst) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	resp, err := p.Provider.Create(ctx, req)
	resp.RefreshBeforeUpdate = true
	return resp, err
}

func (p refreshFirst) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	resp, err := p.Provider.Update(ctx, req)
	resp.RefreshBeforeUpdate = true
	return resp, err
}

func (p refreshFirst) Read(_ context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	_, err := p.Cloud.Read("note", req.GetId())
	return &pulumirpc.ReadResponse{
		Id: req.GetId(), Inputs: req.GetInputs(), Properties: req.GetProperties(), RefreshBeforeUpdate: true,
	}, err
}

type ignoresText struct{ decisive }

func (p ignoresText) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	req = proto.CloneOf(req)
	delete(req.GetOldInputs().GetFields(), "text")
	delete(req.GetNews().GetFields(), "text")
	return p.decisive.Diff(ctx, req)
}

type strictConfig struct{ decisive }

func (p strictConfig) CheckConfig(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	config := proto.CloneOf(req.GetNews())
	if p.Version == New && config.GetFields()["host"] == nil {
		config.Fields["host"] = structpb.NewStringValue("localhost")
	}
	return &pulumirpc.CheckResponse{Inputs: config}, nil
}

func (strictConfig) DiffConfig(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	if proto.Equal(req.GetOlds().GetFields()["host"], req.GetNews().GetFields()["host"]) {
		return &pulumirpc.DiffResponse{}, nil
	}
	return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME, Replaces: []string{"host"}}, nil
}
