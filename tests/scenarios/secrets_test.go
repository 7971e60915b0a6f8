package scenarios

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/acme"
	"github.com/stateshim/stateshim/tests/engine"
	"github.com/stateshim/stateshim/tests/programs"
)

// leaks lists the state files that hold a credential in plain text.
func (s stack) leaks() []string {
	s.t.Helper()
	files, err := s.StateFilesWith(acme.SecretPrefix)
	require.NoError(s.t, err)
	return files
}

func TestMovedSecrets(t *testing.T) {
	t.Parallel()
	secrets := deployed(programs.APIKey, programs.Database)
	edited := secrets.program(acme.New).WithInput("key", "description", "edited")

	for state, from := range map[string]fixture{"delta": secrets, "no delta": secrets.edited(engine.State.StripDeltas)} {
		for name, run := range map[string]func(stack) engine.Result{
			"state-only update": func(s stack) engine.Result { return s.run("up", "--diff") },
			"refresh":           func(s stack) engine.Result { return s.up("--diff", "--refresh", "--run-program") },
			"real update": func(s stack) engine.Result {
				s.write(edited)
				return s.run("up", "--diff")
			},
		} {
			parallel(t, name+", "+state, func(t *testing.T) {
				s := from.upgrade(t, withRules)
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
