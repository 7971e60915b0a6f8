package shim

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

func (s stack) leaks() []string { return s.Leaks(s.t, acme.SecretPrefix) }

func TestMovedSecrets(t *testing.T) {
	t.Parallel()
	secrets := deployed(programs.APIKey, programs.Database)
	edited := secrets.program(acme.New).WithInput("key", "description", "edited")

	// The key has no __meta, so without its delta only this setting says that it needs the upgrader.
	zeroDefault := withRules
	zeroDefault.ZeroDefaultVersion = true

	for state, v := range map[string]variant{
		"delta":    {secrets, withRules},
		"no delta": {secrets.edited(engine.State.StripDeltas), zeroDefault},
	} {
		for name, run := range map[string]func(stack) engine.Result{
			"state-only update": func(s stack) engine.Result { return s.run("up", "--diff") },
			"refresh":           func(s stack) engine.Result { return s.up("--diff", "--refresh", "--run-program") },
			"later update": func(s stack) engine.Result {
				s.up()
				s.write(edited)
				return s.run("up", "--diff")
			},
			"real update": func(s stack) engine.Result {
				s.write(edited)
				return s.run("up", "--diff")
			},
		} {
			parallel(t, name+", "+state, func(t *testing.T) {
				s := v.from.upgrade(t, v.plugin)
				assert.NotContains(t, run(s).Output, acme.SecretPrefix)
				assert.Empty(t, s.leaks())
				state := s.export()
				key, db := state.Resource("key"), state.Resource("db")
				assert.Equal(t, engine.Secret(acme.SecretPrefix+"token-ci"), key.Outputs["accessToken"], "moved by an upgrader")
				assert.Equal(t, engine.Secret(acme.SecretPrefix+"dsn-orders"), db.Outputs["connectionString"], "moved by a rule")
				assert.Equal(t, engine.Secret(programs.DatabasePassword), db.Inputs["adminPassword"])
				assert.Equal(t, engine.Secret(programs.DatabasePassword), db.Outputs["adminPassword"])
			})
		}
	}
	parallel(t, "without the shim", func(t *testing.T) {
		s := secrets.open(t, bare)
		require.Empty(t, s.leaks())
		s.write(edited)
		s.up()
		assert.Equal(t, acme.SecretPrefix+"token-ci", s.export().Resource("key").Outputs["accessToken"])
		assert.NotEmpty(t, s.leaks())
	})
}

func TestSecretThatOnlyTheBridgeRenames(t *testing.T) {
	t.Parallel()
	from := deployed(func(release acme.Release) engine.Program {
		return programs.Gateway(release).WithOption("additionalSecretOutputs", []string{"throttle"})
	})
	for name, c := range map[string]struct {
		env    []string
		secret bool
	}{"shim": {nil, true}, "without the shim": {[]string{"STATESHIM_DISABLE=migrate"}, false}} {
		parallel(t, name, func(t *testing.T) {
			s := from.upgrade(t, shimmed)
			s.migrate("gateway")
			s.Env = c.env
			s.write(from.program(acme.New).WithInput("gateway", "upstream", "edited"))
			assert.Equal(t, []string{"update gateway edge"}, s.up().Writes())
			var want any = []any{engine.Map{"burst": 5000.0}}
			if c.secret {
				want = engine.Secret(want)
			}
			assert.Equal(t, want, s.export().Resource("gateway").Outputs["throttles"])
		})
	}
}

// State with neither __meta nor a delta counts as current, so no upgrader moves the token. A refresh
// brings it in under the new name instead.
func TestSecretThatARefreshMoves(t *testing.T) {
	t.Parallel()
	unlabelled := deployed(programs.APIKey).edited(engine.State.StripDeltas)

	parallel(t, "shim", func(t *testing.T) {
		s := unlabelled.upgrade(t, shimmed)
		assert.Empty(t, acmetest.Upgrades(s.up("--refresh", "--run-program")))
		assert.Equal(t, engine.Secret(acme.SecretPrefix+"token-ci"), s.export().Resource("key").Outputs["accessToken"])
		assert.Empty(t, s.leaks())
	})
	parallel(t, "without the shim", func(t *testing.T) {
		s := unlabelled.upgrade(t, bare)
		s.up("--refresh", "--run-program")
		assert.NotEmpty(t, s.leaks())
	})
}

func TestSecretInvokeArgument(t *testing.T) {
	t.Parallel()
	for name, plugin := range map[string]acme.Plugin{"shim": shimmed, "without the shim": bare} {
		parallel(t, name, func(t *testing.T) {
			s := empty.open(t, plugin)
			s.write(programs.Shout(acme.New))
			s.up()
			want := engine.Map{"hidden": engine.Secret(strings.ToUpper(acme.SecretPrefix + "word")), "open": "WORD"}
			assert.Equal(t, want, s.export().Outputs())
		})
	}
}
