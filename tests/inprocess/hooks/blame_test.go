package hooks

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

const prefix = "/things/"

// prefixing stands in for the upgrader of [fixture.prefixIDs].
func prefixing(state resource.PropertyMap) {
	if id, has := state["id"].V.(string); has && !strings.HasPrefix(id, prefix) {
		state["id"] = resource.NewProperty(prefix + id)
	}
}

// prefixIDs makes the upgrader prefix the ID. A strict one refuses an ID that has the prefix.
func (f *fixture) prefixIDs(strict bool) {
	first := f.old.Versions[0]
	f.use(first, synthetic.Version{
		Attributes: first.Attributes,
		Upgrade:    func(state map[string]any) { state["id"] = prefix + state["id"].(string) },
		Refuse: func(state map[string]any) error {
			if id := state["id"].(string); strict && strings.HasPrefix(id, prefix) {
				return errors.New("not a plain ID: " + id)
			}
			return nil
		},
	})
}

func TestHookThatMakesTheUpgraderFailIsNamed(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.prefixIDs(true)
		stale := f.stale(`{'path': 'docs'}`)
		f.mend(func(m resource.PropertyMap) {
			prefixing(m)
			m["note"] = m["path"]
		})
		_, err := f.bare().Diff(stale, stale.Inputs)
		require.ErrorContains(f, err, "not a plain ID")
		require.NotContains(f, err.Error(), f.stateHook())

		_, err = f.shimmed().Diff(stale, stale.Inputs)
		require.ErrorContains(f, err, "the provider's "+f.stateHook()+" changes id, and then")
		require.ErrorContains(f, err, "not a plain ID")
		require.ErrorContains(f, err, "make that hook leave id alone")

		f.mend(func(m resource.PropertyMap) { m["note"] = m["path"] })
		result, step := f.shimmed().Up(stale, props(`{'path': 'docs', 'note': 'docs'}`))
		require.Equal(f, direct.StateOnly, step, "the fix works")
		require.Equal(f, prefix+synthetic.ID, result.Outputs["id"].V)
	})
}

func TestHookThatMakesTheUpgraderPanicIsNamed(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		first := f.old.Versions[0]
		f.use(first, synthetic.Version{Attributes: first.Attributes, Upgrade: func(state map[string]any) {
			state["note"] = state["path"].(string) + state["name"].(string)
		}})
		stale := f.stale(`{'path': 'docs', 'name': 'a'}`)
		f.mend(func(m resource.PropertyMap) { delete(m, "path"); delete(m, "name") })
		_, err := f.shimmed().Diff(stale, stale.Inputs)
		require.ErrorContains(f, err, f.stateHook()+" changes [name path], and then")
		require.ErrorContains(f, err, "panicked")
	})
}

func TestHookThatSendsStateToTheWrongUpgraderIsNamed(t *testing.T) {
	each(t, frameworkKinds, func(f *fixture) {
		f.prefixIDs(true)
		state := f.store(f.bare().Create(synthetic.Token, props(`{'path': 'docs'}`)))
		prefixing(state.Outputs)
		f.hook = func(r *info.Resource) {
			r.PreStateUpgradeHook = func(args info.PreStateUpgradeHookArgs) (int64, resource.PropertyMap, error) {
				return 0, args.PriorState, nil
			}
		}
		_, err := f.shimmed().Diff(state, state.Inputs)
		require.ErrorContains(f, err, "PreStateUpgradeHook changes the schema version")
	})
}

func TestInnocentHookIsNotBlamed(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.prefixIDs(true)
		stale := f.stale(`{'path': 'docs'}`)
		prefixing(stale.Outputs)
		f.mend(func(m resource.PropertyMap) { m["note"] = m["path"] })
		_, err := f.shimmed().Diff(stale, stale.Inputs)
		require.ErrorContains(f, err, "not a plain ID")
		require.NotContains(f, err.Error(), f.stateHook())
	})
}

func TestIDThatHookAndUpgraderBothPrefixIsNotStored(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.prefixIDs(false)
		stale := f.stale(`{'path': 'docs'}`)
		f.mend(prefixing)
		refreshed, err := f.bare().Read(stale)
		require.NoError(f, err)
		require.Equal(f, prefix+prefix+synthetic.ID, refreshed.ID)

		_, err = f.shimmed().Diff(stale, stale.Inputs)
		require.ErrorContains(f, err, f.stateHook()+" and its upgrader make the same change to id")
	})
}

func TestHookThatPreparesTheIDForTheUpgrader(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.prefixIDs(true)
		stale := f.stale(`{'path': 'docs'}`)
		stale.Outputs["id"] = resource.NewProperty(" " + synthetic.ID)
		f.hook = func(r *info.Resource) { r.TransformFromState = transform("id", strings.TrimSpace) }
		require.Equal(f, prefix+synthetic.ID, f.migrate(stale, `{'path': 'docs'}`).Outputs["id"].V)
	})
}

func TestFailingHookIsNamedAndLeaksNoSecret(t *testing.T) {
	type hook = func(resource.PropertyMap) (resource.PropertyMap, error)
	withContext := func(h hook) info.PropertyTransform {
		return func(_ context.Context, m resource.PropertyMap) (resource.PropertyMap, error) { return h(m) }
	}
	installers := map[string]func(*info.Resource, hook){
		"TransformFromState": func(r *info.Resource, h hook) { r.TransformFromState = withContext(h) },
		"TransformOutputs":   func(r *info.Resource, h hook) { r.TransformOutputs = withContext(h) },
		"PreStateUpgradeHook": func(r *info.Resource, h hook) {
			r.PreStateUpgradeHook = func(args info.PreStateUpgradeHookArgs) (int64, resource.PropertyMap, error) {
				m, err := h(args.PriorState)
				return args.PriorStateSchemaVersion, m, err
			}
		},
	}
	for says, misbehave := range map[string]hook{
		"failed: bad [secret]": func(m resource.PropertyMap) (resource.PropertyMap, error) {
			return nil, errors.New("bad " + m["note"].StringValue())
		},
		"panicked: [secret]": func(m resource.PropertyMap) (resource.PropertyMap, error) { panic(m["note"].V) },
		"failed: it returned no state": func(resource.PropertyMap) (none resource.PropertyMap, _ error) {
			return none, nil
		},
	} {
		for name, install := range installers {
			kinds := synthetic.Kinds
			if name == "PreStateUpgradeHook" {
				kinds = frameworkKinds
			}
			t.Run(name+" "+says, func(t *testing.T) {
				each(t, kinds, func(f *fixture) {
					stale := f.stale(`{'path': 'docs', 'note': {'$secret': 'hunter2'}}`)
					f.hook = func(r *info.Resource) { install(r, misbehave) }
					shimmed := f.shimmed()
					_, err := shimmed.Diff(stale, stale.Inputs)
					message := fmt.Sprint(err)
					if name == "TransformOutputs" { // the bridge does not run it in a Diff
						require.NoError(f, err)
						message = strings.Join(shimmed.Log(), "\n")
					}
					require.Contains(f, message, "the provider's "+name+" "+says)
					require.Contains(f, message, "replace it with a rule")
					require.NotContains(f, message, "hunter2")
				})
			})
		}
	}
}
