package hooks

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

// Some hooks also edit the state that the provider writes today.

func TestOutputThatAHookHidesFromUpstreamStaysInState(t *testing.T) {
	for name, hide := range map[string]func(resource.PropertyMap){
		"removed": func(m resource.PropertyMap) { delete(m, "note") },
		"emptied": func(m resource.PropertyMap) { m["note"] = resource.NewProperty("") },
	} {
		t.Run(name, func(t *testing.T) {
			each(t, synthetic.Kinds, func(f *fixture) {
				f.mend(hide)
				state := f.store(f.bare().Create(synthetic.Token, props(`{'path': 'docs', 'note': 'read by others'}`)))
				program := props(`{'path': 'docs'}`)
				hide(program)
				for _, provider := range []*direct.Provider{f.bare(), f.shimmed()} {
					result, step := provider.Up(state, program)
					require.Equal(f, direct.Same, step)
					require.Equal(f, state.Outputs, result.Outputs)
				}
			})
		})
	}
}

// Otherwise every refresh would show a change, and every `up --refresh` an update.
func TestStateThatWasJustReadIsNotStale(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.current.Found = map[string]string{"name": "ANN"}
		f.hook = func(r *info.Resource) { r.TransformFromState = transform("name", strings.ToLower) }
		state := f.store(f.bare().Create(synthetic.Token, props(`{'name': 'ann'}`)))
		for _, provider := range []*direct.Provider{f.bare(), f.shimmed()} {
			read, err := provider.Read(state)
			require.NoError(f, err)
			require.Equal(f, "ANN", read.Outputs["name"].V)
			diff, err := provider.Diff(read, state.Inputs)
			require.NoError(f, err)
			require.Equal(f, pulumirpc.DiffResponse_DIFF_NONE, diff.GetChanges())
			_, step := provider.Up(read, props(`{'name': 'ann'}`))
			require.Equal(f, direct.Same, step)
			_, step = provider.Up(read, props(`{'name': 'bob'}`))
			require.Equal(f, direct.Update, step)
		}
	})
}

// A preview of a refresh stores nothing, and so a later call may bring the old state again.
func TestOtherStateIsStillStaleAfterARead(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		stale := f.stale(`{'path': 'DOCS'}`)
		f.hook = func(r *info.Resource) { r.TransformFromState = transform("path", strings.ToLower) }
		shimmed := f.shimmed()
		_, err := shimmed.Read(stale)
		require.NoError(f, err)
		_, step := shimmed.Up(stale, props(`{'path': 'v1/docs'}`))
		require.Equal(f, direct.StateOnly, step)
	})
}

// The bridge shows them, so the shim would make it twice.
func TestHookMessagesOnCurrentStateAreLeftToTheBridge(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		f.hook = func(r *info.Resource) { r.TransformFromState = transform("path", strings.ToLower) }
		f.requireSettled(f.store(f.bare().Create(synthetic.Token, props(`{'path': 'docs'}`))), `{'path': 'docs'}`)
	})
}
