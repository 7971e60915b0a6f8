package linking

import (
	"context"
	"os"
	"testing"

	"github.com/pulumi/providertest/providers"
	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/provider"
	"github.com/stateshim/stateshim/provider/sdkv2"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

type newServer func(context.Context, tfbridge.ProviderInfo, []byte) (pulumirpc.ResourceProviderServer, error)

// attach serves a provider from this process, as providertest does, and returns the variable that leads there.
func attach(t *testing.T, build newServer, info tfbridge.ProviderInfo, schema []byte) string {
	t.Helper()
	ctx := t.Context()
	factory := providers.ResourceProviderFactory(func(providers.PulumiTest) (pulumirpc.ResourceProviderServer, error) {
		return build(ctx, info, schema)
	})
	factories := map[providers.ProviderName]providers.ProviderFactory{acme.Name: factory}
	ports, err := providers.StartProviders(ctx, factories, nil)
	require.NoError(t, err)
	return "PULUMI_DEBUG_PROVIDERS=" + providers.GetDebugProvidersEnv(ports)
}

func TestProvidertestRunsWhatTheProviderShips(t *testing.T) {
	t.Parallel()
	type server = pulumirpc.ResourceProviderServer
	for name, c := range map[string]struct {
		kind     acme.Kind
		migrates bool
		build    newServer
	}{
		"bare": {acme.SDKv2, false, func(ctx context.Context, info tfbridge.ProviderInfo, schema []byte) (server, error) {
			return tfbridge.NewProvider(ctx, nil, "acme", info.Version, info.P, info, schema), nil
		}},
		"sdkv2": {acme.SDKv2, true, func(ctx context.Context, info tfbridge.ProviderInfo, schema []byte) (server, error) {
			return sdkv2.NewServer(ctx, nil, "acme", info.Version, info, schema)
		}},
		"provider": {acme.SDKv2, true, func(ctx context.Context, info tfbridge.ProviderInfo, schema []byte) (server, error) {
			return provider.NewServer(ctx, nil, "acme", info.Version, info, schema)
		}},
		"pf": {acme.Framework, true, func(ctx context.Context, info tfbridge.ProviderInfo, schema []byte) (server, error) {
			return provider.NewServerPF(ctx, nil, info, pfbridge.ProviderMetadata{PackageSchema: schema})
		}},
		"muxed": {acme.Muxed, true, func(ctx context.Context, info tfbridge.ProviderInfo, schema []byte) (server, error) {
			return provider.NewServerWithMuxer(ctx, nil, "acme", info, schema)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStack(t)
			require.NoError(t, s.Install(acmetest.Plugin{Kind: c.kind, Release: acme.Old}))
			require.NoError(t, s.Write(programs.Widget(acme.Old)))
			succeeds(t, s, "up", "--skip-preview")
			before := export(t, s).Resource("widget").Outputs["stage"]

			path, err := toolchain.SchemaOf(c.kind, acme.New)
			require.NoError(t, err)
			schema, err := os.ReadFile(path)
			require.NoError(t, err)
			s.Env = append(s.Env, attach(t, c.build, acme.ProviderOf(c.kind, acme.New, s.Cloud), schema))
			require.NoError(t, s.Write(programs.Widget(acme.New)))
			up := succeeds(t, s, "up")
			assert.Empty(t, up.Calls)
			assert.Equal(t, c.migrates, before != export(t, s).Resource("widget").Outputs["stage"])
			succeeds(t, s, "preview", "--expect-no-changes")
		})
	}
}

func TestPackageSDKv2RefusesOtherKinds(t *testing.T) {
	for _, kind := range []acme.Kind{acme.Framework, acme.Muxed} {
		_, err := sdkv2.NewServer(t.Context(), nil, "acme", "2.0.0", acme.ProviderOf(kind, acme.New, cloud.Cloud{}), nil)
		assert.ErrorContains(t, err, "use package provider", kind)
	}
}
