package shim

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var (
	// shop has every kind of stale state that needs no rule; stale names those resources.
	shop = deployed(programs.Domain, programs.Principal, programs.Gateway, programs.Certificate,
		programs.Widget, programs.Script, programs.Bucket)
	stale = []string{"domain", "principal", "password", "gateway", "web", "widget", "script"}

	shims = map[string]acme.Plugin{"no rule": shimmed, "rule": withRules}
)

// assertBreaks checks that a run of shop fails on the stale domain or the stale ID, whichever is first.
func assertBreaks(s stack, args ...string) {
	s.t.Helper()
	assert.Regexp(s.t, nilOutput+"|"+rejectedID, s.fail(args...).Output)
}

func TestResourceOptions(t *testing.T) {
	t.Parallel()
	program := shop.program(acme.New)
	for name, p := range map[string]engine.Program{
		"protect": program.WithOption("protect", true),
		// A diff that named any key would become a replacement.
		"replaceOnChanges": program.WithOption("replaceOnChanges", []string{"*"}),
		// The engine copies these from the unmigrated inputs, before Check.
		"ignoreChanges": program.
			WithInput("gateway", "throttles", []any{engine.Map{"burst": 1}}).
			WithOption("ignoreChanges", []string{"throttles"}, "gateway").
			WithOption("ignoreChanges", []string{"servicePrincipalId"}, "password").
			WithInput("domain", "description", "ignored").
			WithOption("ignoreChanges", []string{"description"}, "domain"),
	} {
		for mode, plugin := range shims {
			parallel(t, name+", "+mode, func(t *testing.T) {
				s := shop.open(t, plugin)
				s.write(p)
				s.migrate(stale...)
				throttles := s.assertSettled().Step("gateway").Outputs["throttles"]
				assert.Equal(t, []any{engine.Map{"burst": 5000.0}}, throttles)
			})
		}
		parallel(t, name+", without the shim", func(t *testing.T) {
			s := shop.open(t, bare)
			s.write(p)
			assertBreaks(s, "preview")
		})
	}
}

func TestSkipPreview(t *testing.T) {
	t.Parallel()
	for _, cli := range []engine.CLI{engine.Current, engine.Oldest} {
		parallel(t, string(cli), func(t *testing.T) {
			s := shop.upgrade(t, shimmed)
			s.CLI = cli
			assertStateOnly(t, s.run("up", "--skip-preview"), stale...)
			// The engine leaves an asset's content out of the old state that it sends.
			script := s.export().Resource("script")
			for _, source := range []any{script.Inputs["source"], script.Outputs["source"]} {
				require.IsType(t, engine.Map{}, source)
				assert.Equal(t, programs.ScriptText, source.(engine.Map)["text"])
			}
			s.assertSettledForGood()
		})
	}
	parallel(t, "without the shim", func(t *testing.T) { assertBreaks(shop.upgrade(t, bare), "up", "--skip-preview") })
}

func TestRefreshRunningTheProgram(t *testing.T) {
	t.Parallel()
	for name, plugin := range shims {
		parallel(t, name, func(t *testing.T) {
			s := shop.upgrade(t, plugin)
			result := s.run("up", "--refresh", "--run-program")
			assert.Empty(t, result.Writes())
			assertPasswordKept(s)
			assert.Empty(t, acmetest.Upgrades(s.assertSettled()))
		})
	}
	// TestChangedIDInAnInputThatNothingValidates has the bare provider's failure: a replacement.
}

func TestSavedPlan(t *testing.T) {
	t.Parallel()
	parallel(t, "shim", func(t *testing.T) {
		s := shop.upgrade(t, shimmed)
		assertStateOnly(t, s.run("preview", "--save-plan", "plan.json"), stale...)
		assertStateOnly(t, s.up("--plan", "plan.json"), stale...)
		s.assertSettled()
	})
	parallel(t, "without the shim", func(t *testing.T) {
		assertBreaks(shop.upgrade(t, bare), "preview", "--save-plan", "plan.json")
	})
}

func TestExplicitProviderUpgradedInPlace(t *testing.T) {
	t.Parallel()
	explicit := deployed(func(release acme.Release) engine.Program { return shop.program(release).WithProvider("acme") })

	parallel(t, "shim", func(t *testing.T) {
		s := explicit.upgrade(t, shimmed)
		s.migrate(stale...)
		s.assertSettled()
	})
	parallel(t, "without the shim", func(t *testing.T) { assertBreaks(explicit.upgrade(t, bare), "preview") })
}

// Before it deletes the network, the engine asks whether the gateway would be replaced too, and
// passes the gateway's stale inputs as the new ones.
func TestDeleteBeforeReplaceWithStaleDependents(t *testing.T) {
	t.Parallel()
	gateway := deployed(func(release acme.Release) engine.Program { return programs.Gateway(release).WithProvider("acme") })
	moved := gateway.program(acme.New).WithInput("network", "region", "south").WithOption("deleteBeforeReplace", true, "network")

	for name, plugin := range shims {
		parallel(t, name, func(t *testing.T) {
			s := gateway.open(t, plugin)
			s.write(moved)
			result := s.up()
			assert.Equal(t, []string{"delete network main", "create network main"}, result.Writes())
			assert.Equal(t, "update", result.Changes()["gateway"])
			s.assertSettled()
		})
	}
	parallel(t, "without the shim", func(t *testing.T) {
		s := gateway.open(t, bare)
		s.write(moved)
		s.up()
		assert.NotContains(t, s.export().Resource("gateway").Outputs, "throttles")
	})
}

func TestRealChangeInTheSameRun(t *testing.T) {
	t.Parallel()
	edited := shop.program(acme.New).WithInput("principal", "description", "edited")

	parallel(t, "shim", func(t *testing.T) {
		s := shop.open(t, shimmed)
		s.write(edited)
		result := s.run("up")
		assert.Equal(t, updates(stale...), result.Changes())
		// The new release refuses an old ID, so this call was made on migrated state.
		assert.Equal(t, []string{"update service_principal " + oldID}, result.Writes())
		assert.NotContains(t, messages(result, "principal"), stateOnly)
		object, err := s.Cloud.Peek("service_principal", oldID)
		require.NoError(t, err)
		assert.Equal(t, "edited", object["description"])
		assertPasswordKept(s)
		assert.Empty(t, acmetest.Upgrades(s.assertSettled()))
	})
	parallel(t, "without the shim", func(t *testing.T) {
		s := shop.open(t, bare)
		s.write(edited)
		assertBreaks(s, "up")
	})
}

func TestImportAndGetBesideStaleState(t *testing.T) {
	t.Parallel()
	lookup := func(release acme.Release) engine.Program {
		return shop.program(release).With("lookup", engine.Resource{
			Type: acme.Token("custom_domain"), Get: engine.Map{"id": "${domain.id}"},
		})
	}
	from := deployed(lookup)
	program := lookup(acme.New).
		With("found", programs.Resource("service_principal", engine.Map{"name": "found"})).
		WithOption("import", acme.PrincipalPrefix+acme.UUID("found"), "found")
	open := func(t *testing.T, plugin acme.Plugin) stack {
		s := from.open(t, plugin)
		require.NoError(t, s.Cloud.Create("service_principal", acme.UUID("found"), engine.Map{"name": "found"}))
		s.write(program)
		return s
	}

	parallel(t, "shim", func(t *testing.T) {
		s := open(t, withRules)
		result := s.up()
		want := updates(stale...)
		maps.Copy(want, changes{"found": "import", "lookup": "read"})
		assert.Equal(t, want, result.Changes())
		assert.Empty(t, result.Writes())
		assert.Contains(t, result.Step("lookup").Outputs, "verifications")
		assert.Empty(t, acmetest.Upgrades(s.run("preview", "--expect-no-changes")))
	})
	parallel(t, "without the shim", func(t *testing.T) { assertBreaks(open(t, bare), "up", "--skip-preview") })
}
