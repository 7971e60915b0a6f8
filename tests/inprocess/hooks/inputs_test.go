package hooks

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

func TestPreCheckCallbackEditsTheInputs(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		stale := f.stale(`{'path': 'docs'}`)
		f.hook = func(r *info.Resource) {
			r.PreCheckCallback = func(ctx context.Context, inputs, _ resource.PropertyMap) (resource.PropertyMap, error) {
				return transform("path", func(s string) string { return "v1/" + s })(ctx, inputs)
			}
		}
		result := f.migrate(stale, `{'path': 'docs'}`)
		require.Equal(f, "v1/docs", result.Inputs["path"].V)
	})
}

// renameLegacy makes the old release's `legacy` the current one's `name`, and returns a provider with that rule.
func (f *fixture) renameLegacy(program string) (direct.State, *direct.Provider) {
	current := f.old.Versions[0]
	f.old = &synthetic.Resource{Versions: []synthetic.Version{{Attributes: synthetic.Attributes{
		"legacy": {Type: schema.TypeString, Optional: true},
	}}}}
	f.current = &synthetic.Resource{Versions: []synthetic.Version{current}}
	stale := f.store(direct.Bare(f, f.old.Bridge(f.kind), nil).Create(synthetic.Token, props(program)))
	rules := map[tokens.Type]migrate.Resource{
		synthetic.Token: {Rules: []migrate.Rule{migrate.Rename("legacy", "name").Keep()}},
	}
	return stale, direct.Shimmed(f, f.bridge(f.current), nil, shim.WithRules(migrate.Set{Resources: rules}))
}

func TestPreCheckCallbackSeesTheNewNameOfAKeptInput(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		var seen resource.PropertyMap
		f.hook = func(r *info.Resource) {
			r.PreCheckCallback = func(_ context.Context, inputs, _ resource.PropertyMap) (resource.PropertyMap, error) {
				seen = inputs.Copy()
				return inputs, nil
			}
		}
		stale, shimmed := f.renameLegacy(`{'legacy': 'a'}`)
		_, step := shimmed.Up(stale, props(`{'legacy': 'a'}`))
		require.Equal(f, direct.StateOnly, step)
		require.Equal(f, props(`{'name': 'a'}`), seen)
	})
}

func TestComputeDefaultSeesMigratedOldInputs(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.hook = func(r *info.Resource) { r.Fields["name"] = tfbridge.AutoName("name", 40, "-") }
		stale, shimmed := f.renameLegacy(`{'legacy': 'a'}`)
		bare, err := f.bare().Check(stale, props(`{}`))
		require.NoError(f, err)
		require.NotEqual(f, "a", bare["name"].V)

		result, step := shimmed.Up(stale, props(`{}`))
		require.Equal(f, direct.StateOnly, step)
		require.Equal(f, "a", result.Outputs["name"].V)
	})
}

func TestAutoNameSurvivesTheMigration(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.hook = func(r *info.Resource) { r.Fields["name"] = tfbridge.AutoName("name", 40, "-") }
		stale := f.stale(`{'path': 'docs'}`)
		require.Regexp(f, `^subject-\w{7}$`, stale.Outputs["name"].V)
		result := f.migrate(stale, `{'path': 'v1/docs'}`)
		require.Equal(f, stale.Outputs["name"], result.Inputs["name"])
		require.Equal(f, stale.Outputs["name"], result.Outputs["name"])
	})
}

// Within a major version, auto-aliasing keeps a block flat after upstream has lifted its MaxItems.
func TestAutoAliasingKeepsAShapeUntilTheNextMajorVersion(t *testing.T) {
	each(t, sdkKinds, func(f *fixture) {
		var history *info.Metadata
		release := func(version string, maxItems int) info.Provider {
			p := (&synthetic.Resource{Versions: []synthetic.Version{{Attributes: synthetic.Attributes{
				"rule": {Type: schema.TypeList, Optional: true, MaxItems: maxItems, Elem: &schema.Resource{
					Schema: synthetic.Attributes{"port": {Type: schema.TypeInt, Optional: true}},
				}},
			}}}}).Bridge(f.kind)
			if history == nil {
				history = p.MetadataInfo
			}
			p.Version, p.MetadataInfo = version, history
			p.MustApplyAutoAliases()
			return p
		}
		flat := props(`{'rule': {'port': 80}}`)
		state := f.store(direct.Bare(f, release("1.0.0", 1), nil).Create(synthetic.Token, flat))

		_, step := direct.Shimmed(f, release("1.1.0", 0), nil).Up(state, flat)
		require.Equal(f, direct.Same, step)

		plural := props(`{'rules': [{'port': 80}]}`)
		result, step := direct.Shimmed(f, release("2.0.0", 0), nil).Up(state, plural)
		require.Equal(f, direct.StateOnly, step)
		require.Equal(f, plural["rules"], result.Outputs["rules"])
		require.NotContains(f, result.Outputs, resource.PropertyKey("rule"))
	})
}
