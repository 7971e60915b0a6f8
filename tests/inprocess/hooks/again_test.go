package hooks

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

// The bridge runs state hooks on every call, and so on migrated state too.

// flattenSubject makes the list `subjects` of the old release the object `subject`, with no new schema version.
func (f *fixture) flattenSubject() {
	text := &schema.Schema{Type: schema.TypeString, Optional: true}
	release := func(maxItems int) *synthetic.Resource {
		return &synthetic.Resource{Versions: []synthetic.Version{{Attributes: f.with("subject", &schema.Schema{
			Type: schema.TypeList, Optional: true, MaxItems: maxItems, Elem: &schema.Resource{
				Schema: synthetic.Attributes{
					"name": text, "country": text,
					"streets": {Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
				},
			},
		})}}}
	}
	f.old, f.current = release(0), release(1)
}

func inSubject(edit func(resource.PropertyMap)) func(resource.PropertyMap) {
	return func(state resource.PropertyMap) {
		if subject, is := state["subject"].V.(resource.PropertyMap); is {
			edit(subject)
		}
	}
}

func removeBlanks(m resource.PropertyMap) {
	for key, v := range m {
		if value.IsBlank(v) {
			delete(m, key)
		}
	}
}

// requireSettled checks that neither the shim nor the bare provider has anything left to do.
func (f *fixture) requireSettled(s direct.State, program string) {
	f.Helper()
	for _, provider := range []*direct.Provider{f.bare(), f.shimmed()} {
		_, step := provider.Up(s, props(program))
		require.Equal(f, direct.Same, step)
		require.Empty(f, provider.Log())
		_, err := provider.Read(s)
		require.NoError(f, err)
	}
}

func TestHookFindsWorkInTheNewShape(t *testing.T) {
	for name, c := range map[string]struct {
		edit            func(resource.PropertyMap)
		before, program string
	}{
		"it removes blanks": {
			removeBlanks, `{'subjects': [{'name': 'a', 'country': '', 'streets': []}]}`, `{'subject': {'name': 'a'}}`,
		},
		"it fills in a value": {
			func(m resource.PropertyMap) {
				if value.IsBlank(m["country"]) {
					m["country"] = resource.NewProperty("nl")
				}
			}, `{'subjects': [{'name': 'a'}]}`, `{'subject': {'name': 'a', 'country': 'nl'}}`,
		},
		"it changes a value": {
			func(m resource.PropertyMap) {
				m["name"] = resource.NewProperty(strings.ToLower(m["name"].StringValue()))
			},
			`{'subjects': [{'name': 'A'}]}`, `{'subject': {'name': 'a'}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, synthetic.Kinds, func(f *fixture) {
				f.flattenSubject()
				stale := f.stale(c.before)
				f.mend(inSubject(c.edit))
				bare, step := f.bare().Up(stale, props(c.program))
				require.True(f, step == direct.Update || !bare.Outputs.HasValue("subject"),
					"the bare provider writes to the cloud, or gives the program no subject")
				f.current.Writes = 0

				result, step := f.shimmed().Up(stale, props(c.program))
				require.Equal(f, direct.StateOnly, step)
				require.Zero(f, f.current.Writes)
				require.Empty(f, value.VisiblyChangedKeys(result.Outputs, props(c.program)))
				f.requireSettled(result, c.program)
			})
		})
	}
}

// The provider's own Create writes such state, and its own hook then makes it unreadable.
func TestHookThatBreaksTheDeltaOfCurrentState(t *testing.T) {
	each(t, frameworkKinds, func(f *fixture) {
		f.flattenSubject()
		state := f.bare().Create(synthetic.Token, props(`{'subject': {'name': 'a', 'streets': []}}`))
		f.mend(inSubject(removeBlanks))
		_, err := f.bare().Diff(state, state.Inputs)
		require.ErrorContains(f, err, "Failed to recover raw state")

		_, step := f.shimmed().Up(state, props(`{'subject': {'name': 'a'}}`))
		require.Equal(f, direct.Same, step)
		_, err = f.shimmed().Read(state)
		require.NoError(f, err)
	})
}

// Upstream drops the object every time, so no delta can describe it.
func TestHookThatAddsAnObjectWhichUpstreamLacks(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		stale := f.stale(`{'path': 'docs'}`)
		f.mend(func(m resource.PropertyMap) { m["legacy"] = resource.NewProperty(props(`{'a': 1}`)) })
		if f.kind.Framework && f.delta {
			// With a delta the upgrader is given every output, and the framework refuses this one.
			_, err := f.bare().Diff(stale, stale.Inputs)
			require.Error(f, err)
			_, err = f.shimmed().Diff(stale, stale.Inputs)
			require.ErrorContains(f, err, "make that hook leave legacy alone")
			return
		}
		result, step := f.shimmed().Up(stale, props(`{'path': 'v1/docs'}`))
		require.Equal(f, direct.StateOnly, step)
		require.Equal(f, "v1/docs", result.Outputs["path"].V)
		f.requireSettled(result, `{'path': 'v1/docs'}`)
		require.Equal(f, []string{"docs"}, f.upgraded)
	})
}

func TestHookThatWouldChangeTheResultIsLeftToTheBridge(t *testing.T) {
	for name, c := range map[string]struct {
		edit    func(string) string
		program string
	}{
		"it is not idempotent":   {func(s string) string { return s + "/" }, `{'path': 'v1/docs/'}`},
		"it undoes the upgrader": {func(s string) string { return strings.TrimPrefix(s, "v1/") }, `{'path': 'v1/docs'}`},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, synthetic.Kinds, func(f *fixture) {
				stale := f.stale(`{'path': 'docs'}`)
				f.hook = func(r *info.Resource) { r.TransformFromState = transform("path", c.edit) }
				want, step := f.bare().Up(stale, props(c.program))
				require.Equal(f, direct.Same, step)

				shimmed := f.shimmed()
				got, step := shimmed.Up(stale, props(c.program))
				require.Equal(f, direct.Same, step)
				require.Equal(f, want, got)
				log := strings.Join(shimmed.Log(), "\n")
				require.Contains(f, log, "TransformFromState changes [path] again")
				require.Contains(f, log, "leave current state alone")
				require.Equal(f, 1, strings.Count(log, "hook ran"))
			})
		})
	}
}

func TestHookThatIsNotIdempotentChangesNoCurrentState(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		state := f.store(f.bare().Create(synthetic.Token, props(`{'path': 'docs'}`)))
		f.mend(func(m resource.PropertyMap) {
			if m["id"].IsString() {
				m["id"] = resource.NewProperty("/things/" + m["id"].StringValue())
			}
		})
		for _, provider := range []*direct.Provider{f.bare(), f.shimmed()} {
			result, step := provider.Up(state, props(`{'path': 'docs'}`))
			require.Equal(f, direct.Same, step)
			refreshed, err := provider.Read(result)
			require.NoError(f, err)
			require.Equal(f, "/things/"+synthetic.ID, refreshed.ID)
		}
	})
}

func TestTransformOutputsThatDropsTheVersionIsNamed(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		stale := f.stale(`{'path': 'docs'}`)
		f.hook = func(r *info.Resource) {
			r.TransformOutputs = editing(func(m resource.PropertyMap) { delete(m, bridgestate.MetaKey) })
		}
		shimmed := f.shimmed()
		_, step := shimmed.Up(stale, props(`{'path': 'v1/docs'}`))
		require.Equal(f, direct.Same, step)
		require.Contains(f, strings.Join(shimmed.Log(), "\n"), "make TransformOutputs keep the version")
	})
}

func TestTransformOutputsIsNotAppliedTwice(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.hook = func(r *info.Resource) {
			r.TransformOutputs = transform("name", func(s string) string { return s + "!" })
		}
		stale := f.stale(`{'name': 'a', 'path': 'docs'}`)
		require.Equal(f, "a!", stale.Outputs["name"].V)
		// With no delta, upstream is given the output as it is stored.
		program := props(map[bool]string{true: `{'name': 'a'}`, false: `{'name': 'a!'}`}[f.delta])
		program["path"] = resource.NewProperty("v1/docs")
		_, step := f.bare().Up(stale, program)
		require.Equal(f, direct.Same, step)

		result, step := f.shimmed().Up(stale, program)
		require.Equal(f, direct.StateOnly, step)
		require.Equal(f, "a!", result.Outputs["name"].V)
	})
}

func TestTransformOutputsIsNotAppliedTwiceBesideAnotherHook(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.hook = func(r *info.Resource) {
			r.TransformOutputs = transform("name", func(s string) string { return s + "!" })
			r.TransformFromState = transform("path", strings.ToLower)
		}
		name := map[bool]string{true: "a", false: "a!"}[f.delta]
		result := f.requireMigratesWhatBareAccepts(
			f.stale(`{'name': 'a', 'path': 'DOCS'}`), `{'name': '`+name+`', 'path': 'v1/docs'}`)
		require.Equal(f, "a!", result.Outputs["name"].V)
	})
}

// Only the shim gives a hook state that is upgraded and not yet read, so only the shim makes these fail.
func TestHookThatFailsOnMigratedStateIsLeftToTheBridge(t *testing.T) {
	needsNote := func(_ context.Context, m resource.PropertyMap) (resource.PropertyMap, error) {
		if m.HasValue("id") && m["path"].V == "v1/docs" && !m.HasValue("note") {
			return nil, errors.New("no note")
		}
		return m, nil
	}
	for name, hook := range map[string]func(*info.Resource){
		"TransformOutputs":   func(r *info.Resource) { r.TransformOutputs = needsNote },
		"TransformFromState": func(r *info.Resource) { r.TransformFromState = needsNote },
	} {
		t.Run(name, func(t *testing.T) {
			each(t, synthetic.Kinds, func(f *fixture) {
				stale := f.stale(`{'path': 'docs'}`)
				f.hook, f.current.Found = hook, map[string]string{"note": "read"}
				shimmed := f.shimmed()
				for _, provider := range []*direct.Provider{f.bare(), shimmed} {
					result, step := provider.Up(stale, props(`{'path': 'v1/docs'}`))
					require.Equal(f, direct.Same, step)
					require.Equal(f, stale.Outputs, result.Outputs)
					read, err := provider.Read(stale)
					require.NoError(f, err)
					require.Equal(f, "v1/docs", read.Outputs["path"].V)
					require.NoError(f, provider.Delete(stale))
				}
				require.Contains(f, strings.Join(shimmed.Log(), "\n"), "the provider's "+name+" failed: no note")
			})
		})
	}
}

// With a delta the bridge takes what a hook returns as it is. With none it mends that by the schema.
func TestHookThatOnlyTheSchemaMakesHarmless(t *testing.T) {
	each(t, sdkKinds, func(f *fixture) {
		stale := f.stale(`{'path': 'docs'}`).WithoutDelta()
		f.mend(func(m resource.PropertyMap) { delete(m, "id") })
		read, err := f.shimmed().Read(f.requireMigratesWhatBareAccepts(stale, `{'path': 'v1/docs'}`))
		require.NoError(f, err)
		require.Equal(f, synthetic.ID, read.ID)
	})
}
