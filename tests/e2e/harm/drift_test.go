package harm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// A read would bring in the drifted address, and blank the password.
func TestUpgradeTakesNothingFromTheCloud(t *testing.T) {
	t.Parallel()
	program := single(acme.Old, "server", engine.Map{"name": "web"}).
		With("grant", replacedBy("${server.ip}")).With("record", updatedBy("login:${server.password}"))
	deployed := deploy(t, program).write(upgraded(program))
	deployed.drift("server", "web", "ip", "192.0.2.99")

	deployed.in(everyMode, func(t *testing.T, s stack) {
		wantChanges, wantStage := changes{"server": "update"}, "new"
		if s.mode == bare {
			wantChanges, wantStage = changes{}, "old"
		}
		up := s.up()
		assert.Equal(t, wantChanges, up.Changes())
		assert.Empty(t, up.Calls)
		assert.Subset(t, up.Step("server").Outputs,
			engine.Map{"stage": wantStage, "ip": acme.ServerIP, "password": "password-of-web"})
	})
}

func TestRefreshRuleTakesOnlyWhatItsConditionNames(t *testing.T) {
	t.Parallel()
	program := single(acme.Old, "endpoint", engine.Map{"name": "api", "zone": "east"}).
		WithOption("deleteBeforeReplace", true)
	deployed := deploy(t, program).write(upgraded(program)).
		withRules("endpoint", "{rules: [{refresh: true, when: {missing: origin}}]}")
	deployed.drift("endpoint", "api", "zone", "west")

	deployed.in(everyMode, func(t *testing.T, s stack) {
		up := s.up()
		assert.Empty(t, up.Writes())
		outputs := up.Step("endpoint").Outputs
		assert.Equal(t, "east", outputs["zone"])
		if s.mode == bare {
			assert.Empty(t, outputs["origin"])
			return
		}
		assert.Equal(t, changes{"endpoint": "update"}, up.Changes())
		assert.Equal(t, "origin.test", outputs["origin"])
	})
}
