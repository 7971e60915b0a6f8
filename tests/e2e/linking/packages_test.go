package linking

import (
	"context"
	"testing"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/proto"
	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/provider"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

// A type token names its package, but a config key does not.
func TestConfigRulesOfAnotherPackageDoNotApply(t *testing.T) {
	var meta pfbridge.ProviderMetadata
	meta.XGetSchema = func(context.Context, plugin.GetSchemaRequest) ([]byte, error) { return []byte("{}"), nil }
	meta.XParamaterize = func(ctx context.Context, _ plugin.ParameterizeRequest) (plugin.ParameterizeResponse, error) {
		upstream := (&synthetic.Resource{Versions: []synthetic.Version{{}}}).
			Bridge(synthetic.Kind{Framework: true, Dynamic: true})
		resp := plugin.ParameterizeResponse{Name: upstream.Name, Version: semver.MustParse(upstream.Version)}
		return resp, pfbridge.XParameterizeResetProvider(ctx, upstream, meta)
	}
	var opts []provider.Option
	ran := map[string]bool{}
	for _, name := range []string{"", "dynamic", "synthetic", "other"} {
		note := migrate.Func("note "+name, func(config resource.PropertyMap) (resource.PropertyMap, error) {
			ran[name] = true
			return config, nil
		})
		opts = append(opts, provider.WithRules(migrate.Set{Provider: name, Config: []migrate.Rule{note}}))
	}
	base := info.Provider{Name: "dynamic", Version: "9.0.0", P: proto.Empty(), MetadataInfo: info.NewProviderMetadata(nil)}
	server, err := provider.NewServerPF(t.Context(), nil, base, meta, opts...)
	require.NoError(t, err)

	_, err = server.Parameterize(t.Context(), &pulumirpc.ParameterizeRequest{
		Parameters: &pulumirpc.ParameterizeRequest_Args{Args: &pulumirpc.ParameterizeRequest_ParametersArgs{}},
	})
	require.NoError(t, err)
	_, err = server.Configure(t.Context(), &pulumirpc.ConfigureRequest{Args: &structpb.Struct{}})
	require.NoError(t, err)
	require.Equal(t, map[string]bool{"": true, "dynamic": true, "synthetic": true}, ran)
}
