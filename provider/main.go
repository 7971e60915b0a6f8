// Package provider has drop-in replacements for the Terraform bridge's entry points. They serve the
// provider behind the shim, which runs upstream's own state upgraders and any declared rules.
//
// Adoption is one changed line:
//
//	// was: tfbridge.Main("acme", version, info, schema)
//	provider.Main("acme", version, info, schema)
//
// It links the Plugin Framework. A provider that has none stays smaller with package provider/sdkv2.
package provider

import (
	"context"

	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	plugin "github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/upgrader/bridge"
	"github.com/stateshim/stateshim/internal/upgrader/bridge/framework"
)

// Main replaces tfbridge.Main, for a provider written on terraform-plugin-sdk v2.
func Main(pkg, version string, info tfbridge.ProviderInfo, schema []byte, opts ...Option) {
	ctx := context.Background()
	bridge.AnswerFlags(version, info)
	info.P.InitLogging(ctx)
	bridge.Serve(pkg, func(host *plugin.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return NewServer(ctx, host, pkg, version, info, schema, opts...)
	})
}

// MainPF replaces Main of the bridge's package pf/tfbridge, for a provider written on the Plugin Framework, and for
// the dynamic bridge.
func MainPF(
	ctx context.Context, pkg string, info tfbridge.ProviderInfo, meta pfbridge.ProviderMetadata, opts ...Option,
) {
	bridge.AnswerFlags(info.Version, info)
	bridge.Serve(pkg, func(host *plugin.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return framework.Link(pkg, info.Version, info, meta).NewShimmedServer(ctx, host, opts...)
	})
}

// MainWithMuxer replaces MainWithMuxer of the bridge's package pf/tfbridge, for a provider that has
// resources of both kinds.
func MainWithMuxer(ctx context.Context, pkg string, info tfbridge.ProviderInfo, schema []byte, opts ...Option) {
	bridge.AnswerFlags(info.Version, info)
	bridge.Serve(pkg, func(host *plugin.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return NewServerWithMuxer(ctx, host, pkg, info, schema, opts...)
	})
}
