package run

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// The program lists the old names in additionalSecretOutputs. An upgrader moves the key's token, and
// the bridge alone the gateway's throttle.
func TestMovedSecretsThroughRealUpdates(t *testing.T) {
	t.Parallel()
	source := programs.Join(programs.APIKey, func(release acme.Release) engine.Program {
		return programs.Gateway(release).WithOption("additionalSecretOutputs", []string{"throttle"})
	})
	old := deploy(t, source(acme.Old))
	edited := source(acme.New).WithInput("key", "description", "edited").WithInput("gateway", "upstream", "edited")

	for name, c := range map[string]struct{ migrateFirst, throughRun bool }{
		"in the run that migrates": {false, true},
		"in a later run":           {true, true},
		"without run":              {false, false},
	} {
		parallel(t, name, func(t *testing.T) {
			s := old.in(t).clone()
			if c.throughRun {
				s = s.through()
			}
			if c.migrateFirst {
				assert.Empty(t, s.write(source(acme.New)).succeeds("up", "--skip-preview").Writes())
			}
			assert.Len(t, s.write(edited).succeeds("up", "--skip-preview").Writes(), 2)
			state := s.state()
			var token, throttles any = acme.SecretPrefix + "token-ci", []any{engine.Map{"burst": 5000.0}}
			if c.throughRun {
				token, throttles = engine.Secret(token), engine.Secret(throttles)
			}
			assert.Equal(t, token, state.Resource("key").Outputs["accessToken"])
			assert.Equal(t, throttles, state.Resource("gateway").Outputs["throttles"])
		})
	}
}
