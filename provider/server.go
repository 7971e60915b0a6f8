package provider

import (
	"context"
	"errors"

	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	plugin "github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/upgrader/bridge"
	"github.com/stateshim/stateshim/internal/upgrader/bridge/framework"
)

// NewServer returns the server that [Main] serves, for tests in the provider's own process. It takes the place of
// tfbridge.NewProvider. host may be nil. It fails on rules that do not fit the provider.
func NewServer(
	ctx context.Context, host *plugin.HostClient, pkg, version string, info tfbridge.ProviderInfo, schema []byte,
	opts ...Option,
) (pulumirpc.ResourceProviderServer, error) {
	meta := pfbridge.ProviderMetadata{PackageSchema: schema}
	return framework.Link(pkg, version, info, meta).NewShimmedServer(ctx, host, opts...)
}

// NewServerPF is [NewServer] for [MainPF]. It takes the place of NewProviderServer of the bridge's package pf/tfbridge.
func NewServerPF(
	ctx context.Context, host *plugin.HostClient, info tfbridge.ProviderInfo, meta pfbridge.ProviderMetadata,
	opts ...Option,
) (pulumirpc.ResourceProviderServer, error) {
	return framework.Link(info.Name, info.Version, info, meta).NewShimmedServer(ctx, host, opts...)
}

// NewServerWithMuxer is [NewServer] for [MainWithMuxer]. It takes the place of MakeMuxedServer.
func NewServerWithMuxer(
	ctx context.Context, host *plugin.HostClient, pkg string, info tfbridge.ProviderInfo, schema []byte, opts ...Option,
) (pulumirpc.ResourceProviderServer, error) {
	if len(info.MuxWith) > 0 {
		return nil, errors.New("the bridge does not support ProviderInfo.MuxWith in a muxed provider")
	}
	p := framework.Link(pkg, info.Version, info, pfbridge.ProviderMetadata{PackageSchema: schema})
	if len(p.Members) == 0 {
		return nil, bridge.OutOfReach("the members of a muxed provider")
	}
	return p.NewShimmedServer(ctx, host, opts...)
}
