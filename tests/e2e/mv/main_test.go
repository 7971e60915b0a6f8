// Package mv runs `stateshim mv`, and move files through every command, on stacks of the real Pulumi engine.
package mv

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var (
	toolchain *acmetest.Toolchain
	stateshim string
)

func TestMain(m *testing.M) {
	if os.Getenv(chartsVariable) != "" {
		serveCharts()
		return
	}
	acmetest.Main(m, func(t *acmetest.Toolchain) { toolchain, stateshim = t, t.Stateshim })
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
	return s.write(p).Succeeds(s.t, command)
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

func (s stack) state() engine.State { return s.MustExport(s.t) }

// onBothCLIs runs a test for each CLI, on an empty stack that has the unruly types too.
func onBothCLIs(t *testing.T, test func(*testing.T, stack)) {
	t.Parallel()
	for name, cli := range map[string]engine.CLI{"current": engine.Current, "oldest": engine.Oldest} {
		engine.Parallel(t, name, func(t *testing.T) { test(t, newUnrulyStack(t, cli)) })
	}
}

func newUnrulyStack(t *testing.T, cli engine.CLI) stack {
	s := newStack(t)
	s.CLI = cli
	require.NoError(t, acmetest.InstallReleases(s.Stack, acme.Plugin{Unruly: true}))
	return s
}

// each runs a parallel subtest on a copy of the stack.
func (s stack) each(name string, test func(*testing.T, stack)) {
	engine.Parallel(s.t, name, func(t *testing.T) { test(t, stack{s.MustClone(t), t}) })
}

func (s stack) write(p engine.Program) stack {
	s.MustWrite(s.t, p)
	return s
}

func (s stack) pulumi(args ...string) engine.Result { return s.Try(s.t, args...) }

func (s stack) succeeds(args ...string) engine.Result { return s.Succeeds(s.t, args...) }

func (s stack) up(p engine.Program) stack {
	s.t.Helper()
	s.write(p).Up(s.t)
	return s
}

func (s stack) through(flags ...string) stack { return stack{s.Through(flags...), s.t} }

// upgrade runs `stateshim upgrade --yes`, which must never write to the cloud.
func (s stack) upgrade(flags ...string) engine.Result {
	s.t.Helper()
	result := s.Stateshim(s.t, append([]string{"upgrade", "--yes"}, flags...)...)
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

func (s stack) objects() []string { return s.Objects(s.t) }

func (s stack) file(text string) string { return engine.TempFile(s.t, "moves.yaml", text) }
