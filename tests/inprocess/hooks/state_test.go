package hooks

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

// transform returns a hook that logs and edits one string.
func transform(key resource.PropertyKey, edit func(string) string) info.PropertyTransform {
	return func(ctx context.Context, m resource.PropertyMap) (resource.PropertyMap, error) {
		tfbridge.GetLogger(ctx).Info("hook ran")
		tfbridge.GetLogger(ctx).Status().Info("hook is running")
		m = m.Copy()
		if m[key].IsString() {
			m[key] = resource.NewProperty(edit(m[key].StringValue()))
		}
		return m, nil
	}
}

func TestTransformFromStateRunsBeforeTheUpgrader(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		stale := f.stale(`{'path': 'DOCS'}`)
		f.hook = func(r *info.Resource) { r.TransformFromState = transform("path", strings.ToLower) }
		result := f.migrate(stale, `{'path': 'v1/docs'}`)
		require.Equal(f, []string{"docs"}, f.upgraded)
		require.Equal(f, "v1/docs", result.Outputs["path"].V)
	})
}

func TestTransformFromStateErrorStopsTheMigration(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		stale := f.stale(`{'path': 'docs'}`)
		f.hook = func(r *info.Resource) {
			r.TransformFromState = func(context.Context, resource.PropertyMap) (resource.PropertyMap, error) {
				return nil, errors.New("unreadable")
			}
		}
		_, err := f.shimmed().Diff(stale, stale.Inputs)
		require.ErrorContains(f, err, "unreadable")
		require.Empty(f, f.upgraded)
	})
}

func TestTransformOutputsShapesTheResult(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.hook = func(r *info.Resource) {
			r.TransformOutputs = func(ctx context.Context, m resource.PropertyMap) (resource.PropertyMap, error) {
				tfbridge.GetLogger(ctx).Info("hook ran")
				m = m.Copy()
				m["url"] = resource.NewProperty("thing://" + m["path"].StringValue())
				return m, nil
			}
		}
		result := f.migrate(f.stale(`{'path': 'docs'}`), `{'path': 'v1/docs'}`)
		require.Equal(f, "thing://v1/docs", result.Outputs["url"].V)
	})
}

// One hook encodes what the other decodes, so neither may be applied twice or left out.
func TestInverseTransformsStayInBalance(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.hook = func(r *info.Resource) {
			r.TransformOutputs = transform("path", func(s string) string { return "shown:" + s })
			r.TransformFromState = transform("path", func(s string) string { return strings.TrimPrefix(s, "shown:") })
		}
		result := f.migrate(f.stale(`{'path': 'docs'}`), `{'path': 'v1/docs'}`)
		require.Equal(f, []string{"docs"}, f.upgraded)
		require.Equal(f, "shown:v1/docs", result.Outputs["path"].V)
	})
}

func TestPreStateUpgradeHookRelabelsAndEdits(t *testing.T) {
	each(t, frameworkKinds, func(f *fixture) {
		stale := f.stale(`{'path': 'DOCS'}`)
		stale.Outputs[bridgestate.MetaKey] = bridgestate.Meta{}.WithVersion(7)
		f.hook = func(r *info.Resource) {
			r.PreStateUpgradeHook = func(args info.PreStateUpgradeHookArgs) (int64, resource.PropertyMap, error) {
				if args.PriorStateSchemaVersion <= args.ResourceSchemaVersion {
					return args.PriorStateSchemaVersion, args.PriorState, nil
				}
				args.PriorState["path"] = resource.NewProperty(strings.ToLower(args.PriorState["path"].StringValue()))
				return 0, args.PriorState, nil
			}
		}
		result := f.migrate(stale, `{'path': 'v1/docs'}`)
		require.Equal(f, []string{"docs"}, f.upgraded)
		require.Equal(f, bridgestate.Meta{}.WithVersion(1), result.Outputs[bridgestate.MetaKey])
	})
}

func TestHookThatAlwaysResetsTheVersionNeverCausesASecondUpgrade(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		state := f.stale(`{'path': 'docs'}`)
		f.hook = func(r *info.Resource) {
			if f.kind.Framework {
				r.PreStateUpgradeHook = func(args info.PreStateUpgradeHookArgs) (int64, resource.PropertyMap, error) {
					return 0, args.PriorState, nil
				}
				return
			}
			r.TransformFromState = func(_ context.Context, m resource.PropertyMap) (resource.PropertyMap, error) {
				m = m.Copy()
				m[bridgestate.MetaKey] = bridgestate.Meta{}.WithVersion(0)
				return m, nil
			}
		}
		for range 2 {
			shimmed := f.shimmed()
			var step direct.Step
			state, step = shimmed.Up(state, props(`{'path': 'v1/docs'}`))
			require.Equal(f, direct.Same, step)
			require.Contains(f, strings.Join(shimmed.Log(), "\n"), operation.HookResets{Hook: f.stateHook()}.Message())
		}
		require.NoError(f, f.shimmed().Delete(state))
		require.Contains(f, f.upgraded, "docs")
		require.NotContains(f, f.upgraded, "v1/docs")
	})
}

func TestComputeIDNamesTheUpgradedResource(t *testing.T) {
	each(t, frameworkKinds, func(f *fixture) {
		f.hook = func(r *info.Resource) {
			r.ComputeID = func(ctx context.Context, m resource.PropertyMap) (resource.ID, error) {
				tfbridge.GetLogger(ctx).Info("hook ran")
				return resource.ID("at:" + m["path"].StringValue()), nil
			}
		}
		stale := f.stale(`{'path': 'docs'}`)
		require.Equal(f, "at:docs", stale.ID)
		shimmed := f.shimmed()
		shimmed.Up(stale, props(`{'path': 'v1/docs'}`))
		require.Contains(f, strings.Join(shimmed.Log(), "\n"), "at:v1/docs")

		result := f.migrate(stale, `{'path': 'v1/docs'}`)
		require.Equal(f, synthetic.ID, result.Outputs["id"].V)
		refreshed, err := f.shimmed().Read(result)
		require.NoError(f, err)
		require.Equal(f, "at:v1/docs", refreshed.ID)
	})
}

// additionalSecretOutputs lists the old name, so the engine does not mark the new one.
func TestSecretThatAHookMayHaveMovedSurvivesAnUpdate(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.current = f.old
		state := f.store(f.bare().Create(synthetic.Token, props(`{'path': 'docs'}`)))
		state.Outputs["path"] = resource.MakeSecret(state.Outputs["path"])
		staysSecret := func() bool {
			result, step := f.shimmed().Up(state, props(`{'path': 'docs', 'note': 'edited'}`))
			require.Equal(f, direct.Update, step)
			return result.Outputs["path"].IsSecret()
		}
		require.False(f, staysSecret(), "with no hook, nothing has moved")
		f.hook = func(r *info.Resource) { r.TransformFromState = transform("path", strings.ToLower) }
		require.True(f, staysSecret())
	})
}
