// Package linking tests the ways in which a provider's maintainers link the shim, on the real Pulumi engine.
package linking

import (
	"log"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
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

func newStack(t *testing.T) *engine.Stack {
	t.Helper()
	s, err := toolchain.NewStack()
	require.NoError(t, err)
	return s
}

// run runs a command that may fail.
func run(t *testing.T, s *engine.Stack, args ...string) engine.Result {
	t.Helper()
	result, err := s.Run(args...)
	require.NoError(t, err)
	return result
}

func succeeds(t *testing.T, s *engine.Stack, args ...string) engine.Result {
	t.Helper()
	result := run(t, s, args...)
	require.False(t, result.Failed, result.Output)
	return result
}

func export(t *testing.T, s *engine.Stack) engine.State {
	t.Helper()
	state, err := s.Export()
	require.NoError(t, err)
	return state
}
