package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

// A hook is given what the bridge would give it, and upstream what the hook returns.

// requireMigratesWhatBareAccepts returns the migrated state.
func (f *fixture) requireMigratesWhatBareAccepts(stale direct.State, program string) direct.State {
	f.Helper()
	_, step := f.bare().Up(stale, props(program))
	require.Equal(f, direct.Same, step)
	result, step := f.shimmed().Up(stale, props(program))
	require.Equal(f, direct.StateOnly, step)
	f.requireSettled(result, program)
	return result
}

func TestSDKHookSeesNoNulls(t *testing.T) {
	each(t, sdkKinds, func(f *fixture) {
		stale := f.stale(`{'path': 'docs'}`)
		stale.Outputs["note"] = resource.NewNullProperty()
		f.mend(func(m resource.PropertyMap) {
			if note, has := m["note"]; has {
				m["note"] = resource.NewProperty(strings.TrimSpace(note.StringValue()))
			}
		})
		f.requireMigratesWhatBareAccepts(stale, `{'path': 'v1/docs'}`)
	})
}

func TestUpgraderDoesNotSeeWhatAHookRemoved(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.use(
			synthetic.Version{Attributes: f.with("legacy", &schema.Schema{Type: schema.TypeString, Optional: true})},
			synthetic.Version{Attributes: f.old.Versions[0].Attributes, Upgrade: func(state map[string]any) {
				if state["path"] = "v1/docs"; state["legacy"] != nil {
					state["path"] = state["legacy"]
				}
				delete(state, "legacy")
			}},
		)
		stale := f.stale(`{'path': 'docs', 'legacy': 'wrong'}`)
		f.mend(func(m resource.PropertyMap) { delete(m, "legacy") })
		f.requireMigratesWhatBareAccepts(stale, `{'path': 'v1/docs'}`)
	})
}

func TestHookMayRemoveABadDelta(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		stale := f.stale(`{'path': 'docs'}`)
		stale.Outputs[bridgestate.DeltaKey] = resource.NewProperty(props(`{'obj': {'ps': {'path': {'arr': {}}}}}`))
		f.mend(func(m resource.PropertyMap) { delete(m, bridgestate.DeltaKey) })
		f.requireMigratesWhatBareAccepts(stale, `{'path': 'v1/docs'}`)
	})
}

func (f *fixture) transformField(name string, transform info.Transformer) {
	f.hook = func(r *info.Resource) { r.Fields[name] = &info.Schema{Transform: transform} }
}

func onStrings(edit func(string) string) info.Transformer {
	return func(v resource.PropertyValue) (resource.PropertyValue, error) {
		if v.IsString() {
			return resource.NewProperty(edit(v.StringValue())), nil
		}
		return v, nil
	}
}

func TestNewFieldTransformReachesStateWithNoDelta(t *testing.T) {
	each(t, sdkKinds, func(f *fixture) {
		stale := f.stale(`{'name': 'ANN', 'path': 'docs'}`)
		f.transformField("name", onStrings(strings.ToLower))
		const program = `{'name': 'ANN', 'path': 'v1/docs'}`
		if !f.delta {
			require.Equal(f, "ann", f.requireMigratesWhatBareAccepts(stale, program).Outputs["name"].V)
			return
		}
		for _, provider := range []*direct.Provider{f.bare(), f.shimmed()} {
			_, step := provider.Up(stale, props(program))
			require.Equal(f, direct.Update, step)
		}
	})
}

func TestFieldTransformIsNotAppliedTwice(t *testing.T) {
	each(t, sdkKinds, func(f *fixture) {
		f.transformField("name", onStrings(func(s string) string { return "<" + s + ">" }))
		stale := f.stale(`{'name': 'a', 'path': 'docs'}`)
		shimmed := f.shimmed()
		read, err := shimmed.Read(stale)
		require.NoError(f, err)
		require.Equal(f, stale.Outputs["name"], read.Outputs["name"])
		require.Equal(f, "v1/docs", read.Outputs["path"].V)
	})
}

func TestFieldTransformMakesAnOldObjectAString(t *testing.T) {
	each(t, sdkKinds, func(f *fixture) {
		f.current = f.old
		state := f.bare().Create(synthetic.Token, props(`{'path': 'docs'}`)).WithoutDelta()
		state.Outputs["note"] = resource.NewProperty(props(`{'a': 'b'}`))
		f.transformField("note", tfbridge.TransformJSONDocument)
		result := f.requireMigratesWhatBareAccepts(state, `{'path': 'docs', 'note': {'a': 'b'}}`)
		require.True(f, json.Valid([]byte(result.Outputs["note"].StringValue())))
	})
}

func TestComputeIDIsGivenSensitiveOutputsAsSecrets(t *testing.T) {
	each(t, frameworkKinds, func(f *fixture) {
		f.old.Versions[0].Attributes["note"].Sensitive = true
		f.hook = func(r *info.Resource) {
			r.ComputeID = func(_ context.Context, m resource.PropertyMap) (resource.ID, error) {
				size := len(m["note"].SecretValue().Element.StringValue())
				return resource.ID(m["path"].StringValue() + strings.Repeat("*", size)), nil
			}
		}
		stale := f.stale(`{'path': 'docs', 'note': {'$secret': 'abc'}}`)
		shimmed := f.shimmed()
		shimmed.Up(stale, props(`{'path': 'v1/docs', 'note': {'$secret': 'abc'}}`))
		require.Contains(f, strings.Join(shimmed.Log(), "\n"), `to "v1/docs***"`)
	})
}

func TestFailingComputeIDKeepsTheStoredID(t *testing.T) {
	for says, fail := range map[string]func() error{
		"failed": func() error { return errors.New("no name") }, "panicked": func() error { panic("no name") },
	} {
		each(t, frameworkKinds, func(f *fixture) {
			stale := f.stale(`{'path': 'docs'}`)
			f.hook = func(r *info.Resource) {
				r.ComputeID = func(context.Context, resource.PropertyMap) (resource.ID, error) { return "", fail() }
			}
			shimmed := f.shimmed()
			_, step := shimmed.Up(stale, props(`{'path': 'v1/docs'}`))
			require.Equal(f, direct.StateOnly, step)
			require.Contains(f, strings.Join(shimmed.Log(), "\n"),
				"it keeps its stored ID, because the provider's ComputeID "+says+": no name")
		})
	}
}

// The bridge calls ComputeID only in Create and Read, so a preview of current state must show nothing from it.
func TestComputeIDIsSilentOnCurrentState(t *testing.T) {
	each(t, frameworkKinds, func(f *fixture) {
		f.old.Versions[0].Attributes["note"].Sensitive = true
		const program = `{'path': 'docs', 'note': {'$secret': 'abc'}}`
		state := f.store(f.bare().Create(synthetic.Token, props(program)))
		// The first hook warns that the ID is no longer secret, and the second fails.
		for _, field := range []resource.PropertyKey{"note", "missing"} {
			f.hook = func(r *info.Resource) { r.ComputeID = tfbridge.DelegateIDField(field, "synthetic", "") }
			shimmed := f.shimmed()
			_, step := shimmed.Up(state, props(program))
			require.Equal(f, direct.Same, step)
			require.Empty(f, shimmed.Log())
		}
	})
}

// additionalSecretOutputs lists the old name, so the engine does not mark the new one.
func TestSecretThatTransformOutputsMayHaveMovedSurvivesAnUpdate(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.current = f.old
		f.hook = func(r *info.Resource) {
			r.TransformOutputs = editing(func(m resource.PropertyMap) { m["copy"] = m["path"] })
		}
		state := f.store(f.bare().Create(synthetic.Token, props(`{'path': 'docs'}`)))
		state.Outputs["copy"] = resource.MakeSecret(state.Outputs["copy"])
		result, step := f.shimmed().Up(state, props(`{'path': 'docs', 'note': 'edited'}`))
		require.Equal(f, direct.Update, step)
		require.True(f, result.Outputs["copy"].IsSecret())
	})
}
