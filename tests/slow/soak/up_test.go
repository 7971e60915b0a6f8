//go:build linux

package soak

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

func TestUpKilledAtEachCall(t *testing.T) {
	toolchain, err := acmetest.Prepare()
	require.NoError(t, err)
	t.Cleanup(toolchain.Close)
	s := soak{
		plugin:  acme.Plugin{Release: acme.New, Shim: true, Rules: true},
		program: source(acme.New),
		crucial: "after-Update",
		command: func(stack *engine.Stack) *exec.Cmd {
			return stack.Command("up", "--yes", "--skip-preview", "--non-interactive", "--diff", "--debug")
		},
		again: func(t *testing.T, stack *engine.Stack, _ engine.State) string {
			result := succeeds(t, stack, "up", "--skip-preview", "--diff")
			for name, operations := range result.Changes() {
				require.Equal(t, "update", operations, name)
			}
			return result.Output
		},
	}
	s.deploy(t, toolchain)
	s.killAtEachPoint(t)
}
