// Package mv runs `stateshim mv` on stacks of the real Pulumi engine.
package mv

import (
	"log"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/engine"
)

var (
	toolchain *engine.Toolchain
	stateshim string
)

func TestMain(m *testing.M) {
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
	cmd, pulumi := exec.Command(program, args...), s.Command()
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = pulumi.Dir, pulumi.Env, &out, &errs
	err = cmd.Run()
	return out.String(), errs.String(), err
}

func (s stack) mv(args ...string) string {
	s.t.Helper()
	stdout, stderr, err := s.exec(stateshim, append([]string{"mv", "--stack", "dev", "--yes"}, args...)...)
	require.NoError(s.t, err, stderr)
	return stdout
}

func (s stack) state() engine.State {
	s.t.Helper()
	state, err := s.Export()
	require.NoError(s.t, err)
	return state
}
