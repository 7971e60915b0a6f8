// Package hooks checks that a provider's own hooks mean the same behind the shim.
package hooks

import (
	"context"
	"io"
	"log"
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value/testprops"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	m.Run()
}

var props = testprops.Parse

// A fixture is a resource whose upgrader from version 0 prefixes its path with "v1/".
type fixture struct {
	*testing.T
	kind         synthetic.Kind
	delta        bool
	old, current *synthetic.Resource
	// upgraded lists the paths that the upgrader was given.
	upgraded []string
	// hook edits the current release.
	hook func(*info.Resource)
}

var (
	sdkKinds       = []synthetic.Kind{{}, {Muxed: true}}
	frameworkKinds = []synthetic.Kind{{Framework: true}, {Framework: true, Muxed: true}}
)

func each(t *testing.T, kinds []synthetic.Kind, test func(f *fixture)) {
	for _, kind := range kinds {
		for name, delta := range map[string]bool{"delta": true, "no-delta": false} {
			t.Run(kind.String()+"/"+name, func(t *testing.T) {
				f := &fixture{T: t, kind: kind, delta: delta}
				fields := synthetic.Attributes{}
				for _, name := range []string{"name", "path", "note"} {
					fields[name] = &schema.Schema{Type: schema.TypeString, Optional: true}
				}
				f.current = &synthetic.Resource{Versions: []synthetic.Version{
					{Attributes: fields},
					{Attributes: fields, Upgrade: func(state map[string]any) {
						path, _ := state["path"].(string)
						f.upgraded, state["path"] = append(f.upgraded, path), "v1/"+path
					}},
				}}
				f.old = &synthetic.Resource{Versions: f.current.Versions[:1]}
				test(f)
			})
		}
	}
}

func (f *fixture) bridge(r *synthetic.Resource) info.Provider {
	p := r.Bridge(f.kind)
	if f.hook != nil {
		f.hook(p.Resources[synthetic.TypeName])
	}
	return p
}

// stateHook names the hook that providers of this kind mend old state with.
func (f *fixture) stateHook() string {
	if f.kind.Framework {
		return "PreStateUpgradeHook"
	}
	return "TransformFromState"
}

// mend gives the current release that hook.
func (f *fixture) mend(edit func(resource.PropertyMap)) {
	f.hook = func(r *info.Resource) {
		if !f.kind.Framework {
			r.TransformFromState = editing(edit)
			return
		}
		r.PreStateUpgradeHook = func(args info.PreStateUpgradeHookArgs) (int64, resource.PropertyMap, error) {
			edit(args.PriorState)
			return args.PriorStateSchemaVersion, args.PriorState, nil
		}
	}
}

func editing(edit func(resource.PropertyMap)) info.PropertyTransform {
	return func(_ context.Context, m resource.PropertyMap) (resource.PropertyMap, error) {
		edit(m)
		return m, nil
	}
}

// use replaces the resource's history. The old release has only the first version.
func (f *fixture) use(versions ...synthetic.Version) {
	f.old, f.current = &synthetic.Resource{Versions: versions[:1]}, &synthetic.Resource{Versions: versions}
}

// with returns the fixture's attributes, and one more.
func (f *fixture) with(name string, attribute *schema.Schema) synthetic.Attributes {
	attributes := maps.Clone(f.old.Versions[0].Attributes)
	attributes[name] = attribute
	return attributes
}

func (f *fixture) bare() *direct.Provider { return direct.Bare(f, f.bridge(f.current), nil) }

func (f *fixture) shimmed() *direct.Provider {
	return direct.Shimmed(f, f.bridge(f.current), nil)
}

// stale creates the resource at version 0, with the hook that is set by then.
func (f *fixture) stale(program string) direct.State {
	s := direct.Bare(f, f.bridge(f.old), nil).Create(synthetic.Token, props(program))
	s.Outputs[bridgestate.MetaKey] = bridgestate.Meta{}.WithVersion(0)
	return f.store(s)
}

func (f *fixture) store(s direct.State) direct.State {
	if f.delta {
		return s
	}
	return s.WithoutDelta()
}

// migrate requires one state-only update, after which the shim is invisible.
func (f *fixture) migrate(s direct.State, program string) direct.State {
	f.Helper()
	result, step := f.shimmed().Up(s, props(program))
	require.Equal(f, direct.StateOnly, step)
	require.Zero(f, f.current.Writes)
	upgrades := len(f.upgraded)
	f.requireInvisible(result, program)
	f.requireInvisible(f.store(f.bare().Create(synthetic.Token, props(program))), program)
	require.Len(f, f.upgraded, upgrades, "the upgrader ran on current state")
	return result
}

// requireInvisible compares the shim with the bare provider on no change, an edit and a refresh.
func (f *fixture) requireInvisible(s direct.State, program string) {
	f.Helper()
	edited := props(program)
	edited["note"] = resource.NewProperty("edited")
	for step, inputs := range map[direct.Step]resource.PropertyMap{direct.Same: props(program), direct.Update: edited} {
		want, bareStep := f.bare().Up(s, inputs)
		got, shimmedStep := f.shimmed().Up(s, inputs)
		require.Equal(f, step, bareStep)
		require.Equal(f, step, shimmedStep)
		require.Equal(f, want, got)
	}
	want, err := f.bare().Read(s)
	require.NoError(f, err)
	got, err := f.shimmed().Read(s)
	require.NoError(f, err)
	require.Equal(f, want, got)
}
