// Package sdkv2 is package provider for a provider that is written on terraform-plugin-sdk v2 alone. It links neither
// the Plugin Framework nor tfgen.
//
//	// was: tfbridge.Main("acme", version, info, schema)
//	sdkv2.Main("acme", version, info, schema)
package sdkv2

import (
	"context"
	"errors"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	plugin "github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/upgrader/bridge"
)

// Main replaces tfbridge.Main.
func Main(pkg, version string, info tfbridge.ProviderInfo, schema []byte, opts ...Option) {
	ctx := context.Background()
	bridge.AnswerFlags(version, info)
	info.P.InitLogging(ctx)
	bridge.Serve(pkg, func(host *plugin.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return NewServer(ctx, host, pkg, version, info, schema, opts...)
	})
}

// NewServer returns the server that [Main] serves, for tests in the provider's own process. It takes the place of
// tfbridge.NewProvider. host may be nil. It fails on rules that do not fit the provider, and on another kind of
// provider.
func NewServer(
	ctx context.Context, host *plugin.HostClient, pkg, version string, info tfbridge.ProviderInfo, schema []byte,
	opts ...Option,
) (pulumirpc.ResourceProviderServer, error) {
	p := bridge.SDK(pkg, version, info, schema)
	if len(p.Members) == 0 || bridge.IsMux(info.P) {
		return nil, errors.New("stateshim: this provider is not written on SDKv2 alone; use package provider")
	}
	return p.NewShimmedServer(ctx, host, opts...)
}
