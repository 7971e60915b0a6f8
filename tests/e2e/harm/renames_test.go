package harm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// These tests have Deletes that the guard must skip. The bare provider loses the object.

// assertBadgeGuarded checks that the badge has survived, unless there is no shim.
func (s stack) assertBadgeGuarded() {
	s.t.Helper()
	if s.mode == bare {
		assert.Empty(s.t, s.objects())
	} else {
		assert.Equal(s.t, []string{"badge gold"}, s.objects())
	}
}

// The Delete goes to the old release and the Create to the new one, and their checked configs differ.
func TestRenameIsGuardedAcrossAChangedProviderDefault(t *testing.T) {
	t.Parallel()
	program := single(acme.Old, "badge", engine.Map{"name": "gold"})
	for name, withDefault := range map[string]acme.Release{"added": acme.New, "dropped": acme.Old} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plugin := acme.Plugin{Release: withDefault, DefaultEndpoint: true}
			deployed := newStack(t)
			deployed.install(plugin)
			deployed.write(program).up()

			deployed.write(renamed(upgraded(program), "badge", "award"))
			deployed.in([]mode{bare, underRun}, func(t *testing.T, s stack) {
				s.install(plugin)
				require.Equal(t, changes{"award": "create", "badge": "delete"}, s.up().Changes())
				signIns, err := acme.SignIns(s.Cloud).Since(0)
				require.NoError(t, err)
				require.NotEmpty(t, signIns, "the default never reached the provider")
				s.assertBadgeGuarded()
			})
		})
	}
}

func TestRenameIsGuardedWhenTheCreateFailsHalfWay(t *testing.T) {
	t.Parallel()
	program := single(acme.New, "badge", engine.Map{"name": "gold"})
	failing := renamed(program, "badge", "award").WithInput("award", "note", acme.Unstable)
	deploy(t, program).write(failing).in(everyMode, func(t *testing.T, s stack) {
		up := s.try("up", "--skip-preview", "--continue-on-error")
		require.True(t, up.Failed)
		require.NotEmpty(t, s.export().Resource("award").InitErrors)
		s.assertBadgeGuarded()
	})
}
