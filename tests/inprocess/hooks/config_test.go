package hooks

import (
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

func TestPreConfigureCallbackSeesConfigAfterTheRules(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		var seen resource.PropertyMap
		p := f.bridge(f.current)
		text := &info.Config{Schema: (&schema.Schema{Type: tfshim.TypeString, Optional: true}).Shim()}
		p.ExtraConfig = map[string]*info.Config{"zone": text, "region": text}
		p.PreConfigureCallback = func(config resource.PropertyMap, _ tfshim.ResourceConfig) error {
			seen = config.Copy()
			return nil
		}
		config := props(`{'zone': 'a', 'region': 'north'}`)
		direct.Bare(f, p, nil).CheckConfig(config)
		require.Equal(f, config, seen)

		rules := migrate.Set{Config: []migrate.Rule{migrate.Drop("zone")}}
		direct.Shimmed(f, p, nil, shim.WithRules(rules)).CheckConfig(config)
		require.Equal(f, props(`{'region': 'north'}`), seen)
	})
}
