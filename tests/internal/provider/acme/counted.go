package acme

import (
	"context"
	"path/filepath"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// Questions is the log of the methods that a [Counted] provider was asked.
func Questions(c cloud.Cloud) cloud.Log[string] {
	return cloud.Log[string]{Path: filepath.Join(c.Dir, "questions.log")}
}

// Counted logs each call about a resource that a preview can make, except Read.
type Counted struct {
	pulumirpc.ResourceProviderServer
	Cloud cloud.Cloud
}

// Check is logged.
func (c Counted) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	if err := Questions(c.Cloud).Append("Check"); err != nil {
		return nil, err
	}
	return c.ResourceProviderServer.Check(ctx, req)
}

// Diff is logged.
func (c Counted) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	if err := Questions(c.Cloud).Append("Diff"); err != nil {
		return nil, err
	}
	return c.ResourceProviderServer.Diff(ctx, req)
}

// Create is logged.
func (c Counted) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	if err := Questions(c.Cloud).Append("Create"); err != nil {
		return nil, err
	}
	return c.ResourceProviderServer.Create(ctx, req)
}

// Update is logged.
func (c Counted) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	if err := Questions(c.Cloud).Append("Update"); err != nil {
		return nil, err
	}
	return c.ResourceProviderServer.Update(ctx, req)
}
