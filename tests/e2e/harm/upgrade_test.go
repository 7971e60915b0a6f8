package harm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

func meter(release acme.Release) engine.Program {
	return single(release, "meter", engine.Map{"name": "disk"})
}

// A state-only update stores the new schema version, which the old release refuses.
func TestExportFromBeforeTheUpgradeIsTheWayBack(t *testing.T) {
	t.Parallel()
	deployed := deploy(t, meter(acme.Old))
	backup := deployed.export()
	deployed.write(meter(acme.New)).in(everyMode, func(t *testing.T, s stack) {
		require.Empty(t, s.up().Writes())
		shimmed := s.mode != bare
		s = s.clone(t, bare).write(meter(acme.Old))
		if shimmed {
			refused := s.try("preview")
			require.True(t, refused.Failed)
			assert.Contains(t, refused.Output, "State version 2 is greater than schema version 1")
			s.restore(backup)
		}
		preview := s.run("preview", "--expect-no-changes")
		assert.Equal(t, "old", preview.Step("meter").Outputs["stage"])
	})
}

func TestOwnUpgraderRunsBesideUpstreams(t *testing.T) {
	t.Parallel()
	deploy(t, meter(acme.Old)).write(meter(acme.New)).in([]mode{bare, linked}, func(t *testing.T, s stack) {
		want := engine.Map{"stage": "new", "unit": "KB"}
		if s.mode == bare {
			want = engine.Map{"stage": "old", "unit": "kb"}
		}
		s.install(acme.Plugin{Release: acme.New, OwnUpgrader: true})
		up := s.up()
		assert.Subset(t, up.Step("meter").Outputs, want)
		assert.Empty(t, up.Calls)
		s.run("preview", "--expect-no-changes")
	})
}

// With this variable the engine makes no Diff for equal inputs.
func TestLegacyDiffNeverSkipsMigrationInSilence(t *testing.T) {
	t.Parallel()
	const variable = "PULUMI_ENABLE_LEGACY_DIFF"
	deploy(t, meter(acme.Old)).write(meter(acme.New)).in(everyMode, func(t *testing.T, s stack) {
		s.Env = append(s.Env, variable+"=true")
		up := s.try("up", "--skip-preview")
		assert.Empty(t, up.Writes())
		switch stage := s.export().Resource("meter").Outputs["stage"]; {
		case s.mode == bare:
			assert.False(t, up.Failed)
			assert.Equal(t, "old", stage)
		case up.Failed:
			assert.Contains(t, up.Output, variable)
			assert.Equal(t, "old", stage)
		default:
			assert.Equal(t, "new", stage)
		}
	})
}

// The refresh that the flag asks for goes to the old release, so the new one sees no Read.
func TestStateOnlyUpdateKeepsRefreshBeforeUpdate(t *testing.T) {
	t.Parallel()
	deployed := deployNative(t, native.RefreshFirst, oneNote(native.Old)).write(oneNote(native.New))
	deployed.rules = native.Rules
	require.True(t, deployed.export().Resource("note").RefreshBeforeUpdate)

	deployed.in(everyMode, func(t *testing.T, s stack) {
		assert.Empty(t, s.up().Writes())
		stored := s.export().Resource("note")
		assert.True(t, stored.RefreshBeforeUpdate)
		if s.mode != bare {
			assert.Equal(t, native.Token("a"), stored.Outputs["token"])
		}
	})
}
