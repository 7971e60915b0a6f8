package acme

import (
	"context"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// IdleUpdates makes a provider report a state-only update for every unchanged resource, log a line about
// it, and migrate nothing. That is the least that any shim could cost on stale state.
type IdleUpdates struct {
	pulumirpc.ResourceProviderServer
	Host *provider.HostClient
}

// Diff finds a change where the provider finds none.
func (s IdleUpdates) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	resp, err := s.ResourceProviderServer.Diff(ctx, req)
	if resp.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE {
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME}, nil
	}
	return resp, err
}

// Update returns the stored outputs.
func (s IdleUpdates) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	err := s.Host.Log(ctx, diag.Info, resource.URN(req.GetUrn()), "migrating state (nothing at all); the cloud is untouched.")
	return &pulumirpc.UpdateResponse{Properties: req.GetOlds()}, err
}
