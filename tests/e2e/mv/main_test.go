// Package mv runs `stateshim mv`, and move files through every command, on stacks of the real Pulumi engine.
package mv

import (
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

var (
	toolchain *engine.Toolchain
	stateshim string
)

func TestMain(m *testing.M) {
	if os.Getenv(chartsVariable) != "" {
		serveCharts()
		return
	}
	var err error
	if toolchain, stateshim, err = engine.PrepareCommand(); err != nil {
		log.Fatal(err)
	}
	defer toolchain.Close()
	m.Run()
}

type stack struct {
	*engine.Stack
	t *testing.T
}

func newStack(t *testing.T) stack {
	s, err := toolchain.NewStack()
	require.NoError(t, err)
	return stack{s, t}
}

func (s stack) run(command string, p engine.Program) engine.Result {
	s.t.Helper()
	require.NoError(s.t, s.Write(p))
	result, err := s.Run(command)
	require.NoError(s.t, err)
	require.False(s.t, result.Failed, result.Output)
	return result
}

// exec runs any program where, and as, the stack's Pulumi commands run.
func (s stack) exec(program string, args ...string) (stdout, stderr string, err error) {
	var out, errs strings.Builder
	cmd := s.Tool(program, args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	err = cmd.Run()
	return out.String(), errs.String(), err
}

func (s stack) mv(args ...string) string {
	s.t.Helper()
	return s.mvIn("dev", args...)
}

func (s stack) mvIn(name string, args ...string) string {
	s.t.Helper()
	stdout, stderr, err := s.exec(stateshim, append([]string{"mv", "--stack", name, "--yes"}, args...)...)
	require.NoError(s.t, err, stderr)
	return stdout
}

func (s stack) state() engine.State {
	s.t.Helper()
	state, err := s.Export()
	require.NoError(s.t, err)
	return state
}

// onBothCLIs runs a test for each CLI, on an empty stack that has the unruly types too.
func onBothCLIs(t *testing.T, test func(*testing.T, stack)) {
	t.Parallel()
	for name, cli := range map[string]engine.CLI{"current": engine.Current, "oldest": engine.Oldest} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newUnrulyStack(t, cli))
		})
	}
}

func newUnrulyStack(t *testing.T, cli engine.CLI) stack {
	s := newStack(t)
	s.CLI = cli
	for _, release := range acme.Releases() {
		require.NoError(t, s.Install(acme.Plugin{Release: release, Unruly: true}))
	}
	return s
}

// each runs a parallel subtest on a copy of the stack.
func (s stack) each(name string, test func(*testing.T, stack)) {
	s.t.Run(name, func(t *testing.T) {
		t.Parallel()
		clone, err := s.Clone()
		require.NoError(t, err)
		test(t, stack{clone, t})
	})
}

func (s stack) write(p engine.Program) stack {
	s.t.Helper()
	require.NoError(s.t, s.Write(p))
	return s
}

// pulumi runs a command that may fail.
func (s stack) pulumi(args ...string) engine.Result {
	s.t.Helper()
	result, err := s.Run(args...)
	require.NoError(s.t, err)
	return result
}

func (s stack) succeeds(args ...string) engine.Result {
	s.t.Helper()
	result := s.pulumi(args...)
	require.False(s.t, result.Failed, result.Output)
	return result
}

func (s stack) up(p engine.Program) stack {
	s.t.Helper()
	s.write(p).succeeds("up", "--skip-preview")
	return s
}

// through returns the same stack, with its commands going through `stateshim run`.
func (s stack) through(flags ...string) stack {
	wrapped := *s.Stack
	wrapped.Wrapper = append(append([]string{stateshim, "run"}, flags...), "--")
	return stack{&wrapped, s.t}
}

// upgrade runs `stateshim upgrade --yes`, which must never write to the cloud.
func (s stack) upgrade(flags ...string) engine.Result {
	s.t.Helper()
	result, err := s.Observe(s.Tool(stateshim, append([]string{"upgrade", "--yes"}, flags...)...))
	require.NoError(s.t, err)
	s.t.Log("\n" + result.Output)
	assert.Empty(s.t, result.Writes())
	return result
}

func (s stack) upgrades(flags ...string) engine.Result {
	s.t.Helper()
	result := s.upgrade(flags...)
	require.Contains(s.t, result.Output, "Upgraded, and a plain preview agrees")
	return result
}

func (s stack) assertSettled() {
	s.t.Helper()
	s.succeeds("preview", "--expect-no-changes")
}

func (s stack) objects() []string {
	s.t.Helper()
	objects, err := s.Cloud.Objects()
	require.NoError(s.t, err)
	return objects
}

func (s stack) file(text string) string {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "moves.yaml")
	require.NoError(s.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
