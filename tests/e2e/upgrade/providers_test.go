package upgrade

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

// providerEntries has the inputs and outputs of each provider, by its name.
func (s stack) providerEntries() map[string][2]object {
	entries := map[string][2]object{}
	for _, r := range s.state().Deployment.Resources {
		if r.Type == acme.ProviderType {
			entries[r.URN.Name()] = [2]object{r.Inputs, r.Outputs}
		}
	}
	return entries
}

func TestProvidersAreStoredAsUpStoresThem(t *testing.T) {
	t.Parallel()
	source := func(release acme.Release) engine.Program {
		return programs.Widget(release).And(programs.Domain(release).WithProvider("explicit")).
			WithOption("pluginDownloadURL", "http://127.0.0.1:1/"+string(release))
	}
	for _, cli := range []engine.CLI{engine.Current, engine.Oldest} {
		t.Run(string(cli), func(t *testing.T) {
			t.Parallel()
			s := newStack(t, cli, acme.Plugin{}).up(source(acme.Old))
			before := s.state().Resource("explicit").Inputs["__internal"]
			s.write(source(acme.New)).upgrades()
			stored := s.providerEntries()
			s.succeeds("up", "--skip-preview")
			require.Equal(t, s.providerEntries(), stored)

			// This is how a release that went by the saved plan left them.
			s.edit(func(state *engine.State) {
				for name := range stored {
					delete(state.Resource(name).Inputs, "__internal")
				}
				state.Resource("explicit").Inputs["__internal"] = before
			})
			assert.Len(t, s.upgrades().Migrates, 2)
			assert.Equal(t, stored, s.providerEntries())
			s.isStopped(report.Current)
		})
	}
}

func TestANewConfigDefaultIsStored(t *testing.T) {
	t.Parallel()
	s := newStack(t, engine.Current, acme.Plugin{})
	for _, version := range []string{native.Old, native.New} {
		s.installNative(acme.Name, version, "NATIVE_HABIT="+string(native.StrictConfig))
	}
	source := func(release acme.Release) engine.Program {
		note := func(name string) engine.Resources {
			return engine.Resources{name: {Type: native.Note, Properties: object{"name": name}}}
		}
		explicit := engine.Program{Resources: note("b")}.WithProvider("explicit")
		return engine.Program{Release: release, Resources: note("a")}.And(explicit)
	}
	s.up(source(acme.Old)).write(source(acme.New))
	require.Contains(t, s.succeeds("preview").Changes()["a"], "replace")

	s.each("and nothing is replaced", func(t *testing.T, s stack) {
		s.installNative(acme.Name, native.New, "NATIVE_HABIT="+string(native.StrictConfig))
		s.upgrades()
		assert.Equal(t, "localhost", s.state().Resource("explicit").Inputs["host"])
		s.assertSettled()
	})
	s.each("but not a value that the program sets", func(t *testing.T, s stack) {
		s.installNative(acme.Name, native.New, "NATIVE_HABIT="+string(native.StrictConfig))
		s.pulumi("config", "set", "acme:host", "elsewhere")
		assert.Contains(t, s.isStopped(report.Blocked).blocked()["a"], "config changes in host")
	})
}
