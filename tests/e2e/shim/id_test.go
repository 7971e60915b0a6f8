package shim

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// rejectedID is how the new release's Check refuses an old ID.
const rejectedID = "is not a service principal ID"

var (
	oldID = acme.UUID("deployer")
	newID = acme.PrincipalPrefix + oldID

	principal = deployed(programs.Principal)
)

// assertPasswordKept checks that the password refers to the new ID and is otherwise the same one.
func assertPasswordKept(s stack) {
	s.t.Helper()
	key := acme.UUID("ci", oldID)
	password := s.export().Resource("password")
	assert.EqualValues(s.t, key, password.ID)
	assert.Equal(s.t, engine.Secret(acme.SecretPrefix+acme.UUID(key)), password.Outputs["value"])
	assert.Equal(s.t, newID, password.Inputs["servicePrincipalId"])
	assert.Equal(s.t, newID, password.Outputs["servicePrincipalId"])
}

func TestChangedID(t *testing.T) {
	t.Parallel()
	for name, v := range variants(principal) {
		parallel(t, name, func(t *testing.T) {
			s := v.from.upgrade(t, v.plugin)
			said := messages(s.migrate("principal", "password"), "principal")
			assert.Contains(t, said, newID)
			assert.Contains(t, said, "pulumi refresh")
			assertPasswordKept(s)

			s.assertSettledForGood()
			state := s.export()
			assert.EqualValues(t, newID, state.Resource("principal").ID)
			assert.Equal(t, oldID, state.Resource("principal").Outputs["objectId"])
			assert.Equal(t, oldID, state.Resource("reader").Inputs["principal"])
		})
	}
	parallel(t, "without the shim", func(t *testing.T) {
		s := principal.upgrade(t, bare)
		assert.Contains(t, messages(s.fail("preview"), "password"), rejectedID)
		// A plain refresh loads the old plugin, so it does not help.
		s.run("refresh", "--skip-preview")
		assert.Contains(t, messages(s.fail("preview"), "password"), rejectedID)
	})
}

func TestChangedIDInAnInputThatNothingValidates(t *testing.T) {
	t.Parallel()
	holder := deployed(func(release acme.Release) engine.Program {
		return programs.Principal(release).WithInput("reader", "principal", "${principal.id}")
	})

	parallel(t, "plain", func(t *testing.T) {
		s := holder.upgrade(t, shimmed)
		s.migrate("principal", "password")
		s.assertSettled()
		assert.Equal(t, oldID, s.export().Resource("reader").Inputs["principal"])
	})
	parallel(t, "refreshing", func(t *testing.T) {
		result := holder.upgrade(t, shimmed).fail("up", "--skip-preview", "--refresh", "--run-program")
		assert.Contains(t, messages(result, "reader"), "output objectId still holds the old value")
		assert.Empty(t, result.Writes())
	})
	parallel(t, "without the shim", func(t *testing.T) {
		result := holder.upgrade(t, bare).run("preview", "--refresh", "--run-program")
		assert.Contains(t, result.Changes()["reader"], "replace")
	})
}

// interrupted upgrades the principal in a run that fails before it reaches the password.
func interrupted(t *testing.T, plugin acme.Plugin) stack {
	t.Helper()
	s := principal.open(t, plugin)
	require.NoError(t, s.Cloud.Create("network", "taken", nil))
	program := programs.Principal(acme.New)
	s.write(program.
		With("obstacle", programs.Resource("network", engine.Map{"name": "taken"})).
		WithOption("dependsOn", []string{"${principal}"}, "obstacle").
		WithOption("dependsOn", []string{"${obstacle}"}, "password"))
	result := s.fail("up", "--skip-preview")
	require.Equal(t, []string{"create network taken"}, result.Writes())
	require.NotContains(t, result.Changes(), "password")
	s.write(program)
	return s
}

func TestChangedIDAfterAnInterruptedRun(t *testing.T) {
	t.Parallel()
	parallel(t, "no rule", func(t *testing.T) {
		s := interrupted(t, shimmed)
		assert.Empty(t, acmetest.Upgrades(s.migrate("password")))
		assertPasswordKept(s)
		s.assertSettled()
	})
	parallel(t, "without the shim", func(t *testing.T) {
		assert.Contains(t, messages(interrupted(t, bare).fail("preview"), "password"), rejectedID)
	})

	// The refresh gives the principal its new ID, so no request shows the shim the old one.
	parallel(t, "then a refresh, rule", func(t *testing.T) {
		s := interrupted(t, withRules)
		s.run("refresh", "--skip-preview")
		s.migrate("password")
		assertPasswordKept(s)
		s.assertSettled()
	})
	parallel(t, "then a refresh, no rule", func(t *testing.T) {
		s := interrupted(t, shimmed)
		s.run("refresh", "--skip-preview")
		result := s.fail("up", "--skip-preview")
		assert.Empty(t, result.Calls)
		assert.Contains(t, messages(result, "password"), "rewrite")
		assert.Contains(t, messages(result, "password"), "--replace")

		chosen := s.run("preview", "--replace", programs.Principal(acme.New).URN("password"))
		assert.Contains(t, chosen.Changes()["password"], "replace", "the way out that the error names")

		s.install(bare)
		assert.Contains(t, s.run("preview").Changes()["password"], "replace", "without the shim")
	})
}

// The engine refuses --target across a default provider's upgrade, hence the explicit one.
func TestChangedIDWhenOnlyThePasswordIsTargeted(t *testing.T) {
	t.Parallel()
	explicit := deployed(func(release acme.Release) engine.Program { return programs.Principal(release).WithProvider("acme") })
	program := explicit.program(acme.New)
	targeted := []string{"up", "--skip-preview", "--target", program.URN("acme"), "--target", program.URN("password")}

	parallel(t, "rule", func(t *testing.T) {
		s := explicit.upgrade(t, withRules)
		assertStateOnly(t, s.run(targeted...), "password")
		assertPasswordKept(s)
		assertStateOnly(t, s.up(), "principal")
		s.assertSettled()
	})
	for name, plugin := range map[string]acme.Plugin{"no rule": shimmed, "without the shim": bare} {
		parallel(t, name, func(t *testing.T) {
			result := explicit.upgrade(t, plugin).fail(targeted...)
			assert.Contains(t, messages(result, "password"), rejectedID)
			assert.Empty(t, result.Changes())
			assert.Empty(t, result.Calls)
		})
	}
}
