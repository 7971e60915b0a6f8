package mv

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// settings is one resource for a zone's settings, or in the new release one for each setting, and a dependent.
func settings(release acme.Release) engine.Program {
	p := engine.Program{Release: release}.With("audit", programs.Resource("bucket", engine.Map{"name": "audit"}))
	if release == acme.Old {
		return p.With("settings", programs.Resource("settings", engine.Map{"zone": "z1", "tls": "strict"})).
			WithInput("audit", "description", "${settings.zone}")
	}
	return p.With("tls", programs.Resource("setting", engine.Map{"zone": "z1", "name": "tls", "value": "strict"})).
		WithInput("audit", "description", "z1")
}

func (s stack) forgetting(name, kind string) string {
	return s.file("version: 1\nmoves: [{from: " + name + ", forget: true, when: {type: '" +
		string(acme.Token(kind)) + "'}}]\n")
}

func TestASplitResourceIsForgotten(t *testing.T) {
	onBothCLIs(t, func(t *testing.T, old stack) {
		old.up(settings(acme.Old)).write(settings(acme.New))
		moves := old.forgetting("settings", "settings")
		keeps := func(s stack, up engine.Result) {
			s.t.Helper()
			assert.Equal(s.t, []string{"create setting z1"}, up.Writes())
			assert.Empty(s.t, s.state().Resource("settings").URN)
			s.assertSettled()
		}
		old.each("the bare provider resets the setting", func(t *testing.T, s stack) {
			s.succeeds("up", "--skip-preview")
			assert.NotContains(t, s.objects(), "setting z1")
		})
		old.each("mv", func(t *testing.T, s stack) {
			assert.Contains(t, s.mv("--file", moves), "1 to forget")
			assert.Empty(t, s.state().Resource("audit").Dependencies)
			assert.Contains(t, s.mv("--file", moves), "Nothing to move")
			keeps(s, s.succeeds("up"))
		})
		old.each("upgrade", func(t *testing.T, s stack) {
			assert.Contains(t, s.upgrade().Output, "would be deleted: the program no longer has it")
			assert.Contains(t, s.upgrades("--moves", moves).Output, "forget, and keep the object")
			keeps(s, s.succeeds("up"))
		})
		old.each("run refuses it", func(_ *testing.T, s stack) {
			for _, command := range []string{"up", "destroy"} {
				s.stops(s.through("--moves", moves).pulumi(command, "--skip-preview"), "`stateshim upgrade --moves`", "settings")
			}
		})
	})
}

// stops checks that a command fails before it changes the cloud, and leaves the resource in state.
func (s stack) stops(result engine.Result, says, name string) {
	s.t.Helper()
	require.True(s.t, result.Failed, result.Output)
	assert.Contains(s.t, result.Output, says)
	assert.Empty(s.t, result.Writes())
	assert.NotEmpty(s.t, s.state().Resource(name).URN)
}

func TestWhatCannotBeForgotten(t *testing.T) {
	t.Parallel()
	bucket := func(name string) engine.Resource { return programs.Resource("bucket", engine.Map{"name": name}) }
	p := engine.Program{Release: acme.Old}.With("vault", bucket("vault")).WithOption("protect", true, "vault").
		With("parent", bucket("parent")).With("child", bucket("child")).WithOption("parent", "${parent}", "child").
		With("logs", bucket("logs"))
	old := newStack(t).up(p)
	without := func(name string) engine.Program {
		rest := p
		rest.Resources = maps.Clone(p.Resources)
		delete(rest.Resources, name)
		return rest
	}
	inUpgrade := func(s stack, name, says string) {
		s.t.Helper()
		s.stops(s.upgrade("--moves", s.forgetting(name, "bucket"), "--allow", name), says, name)
	}
	for name, says := range map[string]string{"vault": "it is protected", "parent": "its child"} {
		old.each(says, func(t *testing.T, s stack) {
			_, stderr, err := s.exec(stateshim, "mv", "--file", s.forgetting(name, "bucket"), "--stack", "dev", "--dry-run")
			require.Error(t, err)
			assert.Contains(t, stderr, says)
			inUpgrade(s, name, says)
		})
	}
	old.each("the program replaces it", func(_ *testing.T, s stack) {
		s.write(p.WithInput("logs", "name", "other").WithOption("deleteBeforeReplace", true, "logs"))
		inUpgrade(s, "logs", "the program still has it")
	})
	old.each("the program has it under an alias", func(_ *testing.T, s stack) {
		s.write(without("logs").With("audit", bucket("other")).WithOption("aliases", []engine.Map{{"name": "logs"}}, "audit"))
		inUpgrade(s, "logs", "the program still has it")
	})
	old.each("the program reads it", func(_ *testing.T, s stack) {
		s.write(p.With("logs", engine.Resource{Type: acme.Token("bucket"), Get: engine.Map{"id": "vault"}}))
		inUpgrade(s, "logs", "the program still has it")
	})
}
