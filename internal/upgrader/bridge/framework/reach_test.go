package framework

import (
	"context"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/proto"
	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/stretchr/testify/assert"
)

type wrapper struct{ pf.ShimProvider }

type muxWithNoList struct{ tfshim.Provider }

func (*muxWithNoList) ResourceIsPF(string) bool { return false }

func TestStartUpFailsIfTheBridgeHidesUpstream(t *testing.T) {
	start := func(p tfshim.Provider) error {
		info := tfbridge.ProviderInfo{Name: "acme", Version: "1.0.0", P: p, MetadataInfo: tfbridge.NewProviderMetadata(nil)}
		meta := pfbridge.ProviderMetadata{PackageSchema: []byte("{}")}
		_, err := Link(info.Name, info.Version, info, meta).NewShimmedServer(t.Context(), nil)
		return err
	}
	assert.ErrorContains(t, start(wrapper{}), "cannot find the old schema types")
	assert.ErrorContains(t, start(&muxWithNoList{}), "cannot find the members")
	assert.NoError(t, start(wrapper{proto.Empty().(pf.ShimProvider)}))
}

func TestStartUpFailsIfAResetCouldGoUnseen(t *testing.T) {
	assert.NoError(t, checkResets(pfbridge.XParameterizeResetProvider))
	for name, changed := range map[string]reset{
		"not through the context": func(context.Context, tfbridge.ProviderInfo, pfbridge.ProviderMetadata) error {
			return nil
		},
		"with another type": func(ctx context.Context, _ tfbridge.ProviderInfo, _ pfbridge.ProviderMetadata) error {
			return ctx.Value(struct{}{}).(func() error)()
		},
	} {
		assert.ErrorContains(t, checkResets(changed), "cannot find how a parameterized provider", name)
	}
}
