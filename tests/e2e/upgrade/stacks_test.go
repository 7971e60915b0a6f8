package upgrade

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func numbered(prefix string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

func (s stack) fork(names ...string) stack {
	s.t.Helper()
	require.NoError(s.t, s.Fork(names...))
	return s
}

// checkpoints has the backend's file for each stack.
func (s stack) checkpoints() map[string]string {
	s.t.Helper()
	paths, err := filepath.Glob(s.Checkpoint("*"))
	require.NoError(s.t, err)
	all := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(s.t, err)
		all[strings.TrimSuffix(filepath.Base(path), ".json")] = string(text)
	}
	return all
}

// written runs something, and names the stacks that it has written.
func (s stack) written(work func()) (names []string) {
	s.t.Helper()
	before := s.checkpoints()
	work()
	for name, text := range s.checkpoints() {
		if text != before[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (o outcome) byStatus() map[report.Status][]string {
	all := map[report.Status][]string{}
	for _, s := range o.all.Stacks {
		all[s.Status] = append(all[s.Status], s.Stack)
	}
	return all
}

func (o outcome) of(name string) *report.Stack {
	return o.all.Stacks[slices.IndexFunc(o.all.Stacks, func(s *report.Stack) bool { return s.Stack == name })]
}

func TestTwentyStacks(t *testing.T) {
	t.Parallel()
	stale, blocked, empty := numbered("stale", 8), numbered("blocked", 3), numbered("empty", 3)
	current := append(numbered("current", 3), "dev")
	s := newStack(t, engine.Current, acme.Plugin{}).fork(empty...)
	s.up(programs.Join(programs.Principal, programs.Bucket)(acme.Old)).fork(blocked...)
	s.up(programs.Principal(acme.Old)).fork(stale...).fork("broken", "locked")
	s.write(programs.Principal(acme.New)).upgrades()
	s.fork(current[:3]...)
	require.NoError(t, os.WriteFile(s.Settings("broken"), []byte("config: ["), 0o600))
	lock, backups := s.lock("locked"), t.TempDir()

	var o outcome
	assert.Equal(t, stale, s.written(func() { o = s.upgrade("--all", "--yes", "--backup-dir", backups) }))
	require.Len(t, o.all.Stacks, 20)
	assert.Equal(t, map[report.Status][]string{
		report.Upgraded: stale, report.Blocked: blocked, report.Current: slices.Concat(current, empty),
		report.Failed: {"broken", "locked"},
	}, o.byStatus())
	assert.True(t, o.Failed)
	assert.Empty(t, o.Calls)
	assert.Contains(t, o.of("locked").Error, "nothing was written")
	assert.Contains(t, o.of("locked").Error, "the stack is currently locked")
	assert.Empty(t, o.of("locked").Undo)
	assert.Contains(t, o.of("broken").Error, "invalid YAML file")
	assert.Equal(t, 1, strings.Count(o.text, "ID gains the prefix"))
	assert.Regexp(t, `Bucket "bucket" would be deleted.* \[blocked0, blocked1, blocked2\]`, o.text)
	files, err := os.ReadDir(backups)
	require.NoError(t, err)
	assert.Len(t, files, len(stale))
	s.assertNothingInPlainText()
	s.succeeds("preview", "--stack", "stale7", "--expect-no-changes")

	// A second run takes up the rest.
	require.NoError(t, os.Remove(lock))
	require.NoError(t, os.Remove(s.Settings("broken")))
	require.NoError(t, os.Link(s.Settings("dev"), s.Settings("broken")))
	rest := slices.Concat(blocked, []string{"broken", "locked"})
	assert.Equal(t, rest, s.written(func() { o = s.upgrade("--all", "--yes", "--allow", "bucket") }))
	assert.Equal(t, rest, o.byStatus()[report.Upgraded])
	assert.False(t, o.Failed)
}

func TestSeveralStacks(t *testing.T) {
	t.Parallel()
	old := deploy(t, programs.Principal(acme.Old)).fork("prod", "test").write(programs.Principal(acme.New))

	old.each("only those that are named, on the oldest CLI", func(t *testing.T, s stack) {
		s.CLI = engine.Oldest
		assert.Equal(t, []string{"prod", "test"}, s.written(func() {
			assert.Len(t, s.upgrades("-s", "test", "-s", "prod", "-s", "test").all.Stacks, 2)
		}))
	})
	old.each("one that the backend cannot read", func(t *testing.T, s stack) {
		require.NoError(t, os.WriteFile(s.Checkpoint("prod"), []byte("{"), 0o600))
		require.Error(t, s.Command("stack", "ls").Run())
		o := s.upgrade("--all", "--yes")
		assert.Equal(t, map[report.Status][]string{report.Upgraded: {"dev", "test"}, report.Failed: {"prod"}}, o.byStatus())
		assert.Contains(t, o.all.Error, "only the stacks that have a settings file")
	})
	old.each("a signal begins no further stack", func(t *testing.T, s stack) {
		s.beforePulumi(`[ "$1 $2" = "stack import" ] && kill -TERM $PPID`)
		var o outcome
		assert.Equal(t, []string{"dev"}, s.written(func() { o = s.upgrade("--all", "--yes", "--jobs=1") }))
		assert.Equal(t, map[report.Status][]string{report.Upgraded: {"dev"}, report.Failed: {"prod", "test"}}, o.byStatus())
		assert.Contains(t, o.of("prod").Error, "interrupted")
	})
	old.each("one config file for all", func(t *testing.T, s stack) {
		s.Env = append(s.Env, "PULUMI_OPTION_CONFIG_FILE=Pulumi.dev.yaml")
		output, err := s.Tool(stateshim, "upgrade", "--all", "--yes").CombinedOutput()
		require.EqualError(t, err, "exit status 2")
		assert.Contains(t, string(output), "the same config")
	})
}

func TestAStackGoesAfterThoseThatItReads(t *testing.T) {
	t.Parallel()
	// Both stacks read the ID that "zone" exports, and only that one has it from the start.
	source := func(release acme.Release) engine.Program {
		p := programs.Principal(release).With("zone", engine.Resource{
			Type: "pulumi:pulumi:StackReference", Properties: engine.Map{"name": "organization/shop/zone"},
			Options: engine.Map{"version": ""},
		})
		p.Outputs = engine.Map{"id": "${principal.id}", "seen": `${zone.outputs["id"]}`}
		return p
	}
	first := programs.Principal(acme.Old)
	first.Outputs = engine.Map{"id": "${principal.id}"}
	s := deploy(t, first).fork("zone").up(source(acme.Old)).write(source(acme.New))

	o := s.upgrade("--all", "--dry-run")
	assert.Contains(t, o.text, `It reads stack "zone", whose outputs change: id [dev]`)
	assert.Equal(t, []string{"id", "seen"}, o.of("dev").Outputs, "it is planned on the outputs that zone is to have")

	s.upgrades("--all", "--jobs=1")
	outputs := s.state().Outputs()
	assert.Contains(t, outputs["id"], "/servicePrincipals/")
	assert.Equal(t, outputs["id"], outputs["seen"])
}

func TestAStackWaitsForOneThatItsOutputsWouldBlock(t *testing.T) {
	t.Parallel()
	// Each stack reads the one that its config names: "dev" reads "zone", and "zone" reads "fixed", which stays old.
	source := func(release acme.Release) engine.Program {
		p := programs.Principal(release).WithInput("reader", "principal", `${other.outputs["id"]}`).With("other", engine.Resource{
			Type: "pulumi:pulumi:StackReference", Properties: engine.Map{"name": "organization/shop/${reads}"},
			Options: engine.Map{"version": ""},
		})
		p.Config, p.Outputs = engine.Map{"reads": engine.Map{"default": "fixed"}}, engine.Map{"id": "${principal.id}"}
		return p
	}
	first := programs.Principal(acme.Old)
	first.Outputs = engine.Map{"id": "${principal.id}"}
	s := deploy(t, first).fork("fixed").up(source(acme.Old)).fork("zone")
	s.pulumi("config", "set", "reads", "zone")
	s.up(source(acme.Old)).write(source(acme.New))
	both := []string{"--stack=dev", "--stack=zone"}

	dry := s.upgrade(append(both, "--dry-run")...)
	assert.Equal(t, map[report.Status][]string{report.Blocked: {"dev", "zone"}}, dry.byStatus())
	var o outcome
	assert.Empty(t, s.written(func() { o = s.upgrade(append(both, "--yes")...) }))
	assert.Contains(t, o.text, `would be replaced: principal is given an output of stack "zone"`)
	assert.Contains(t, o.text, `It waits for stack "dev"`)

	s.upgrades("--stack=zone")
	assert.Contains(t, s.write(source(acme.Old)).succeeds("preview").Changes()["reader"], "replace", "what it would have led to")
}

func TestAStackWithNoSettingsFileFails(t *testing.T) {
	t.Parallel()
	source := func(release acme.Release) engine.Program {
		p := programs.Principal(release)
		p.Config, p.Outputs = engine.Map{"tier": engine.Map{"default": "small"}}, engine.Map{"tier": "${tier}"}
		return p
	}
	s := newStack(t, engine.Current, acme.Plugin{})
	s.pulumi("config", "set", "tier", "large")
	s.up(source(acme.Old)).fork("copy", "prod").write(source(acme.New))
	for _, name := range []string{"dev", "copy"} {
		require.NoError(t, os.Remove(s.Settings(name)))
	}
	var o outcome
	assert.Equal(t, []string{"prod"}, s.written(func() { o = s.upgrade("--all", "--yes") }))
	assert.Contains(t, o.of("dev").Error, "no settings here, and its last update had the config shop:tier")
	assert.Contains(t, o.of("copy").Error, "no settings file here, and no history")
	assert.Equal(t, "large", s.state().Outputs()["tier"])
}
