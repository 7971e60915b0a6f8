// Package rescue puts `stateshim run` in front of bare provider binaries, on the real engine.
package rescue

import (
	"fmt"
	"os"
	"path/filepath"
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
	if toolchain, err = engine.Prepare(); err == nil {
		defer toolchain.Close()
		stateshim, err = toolchain.Build("github.com/stateshim/stateshim/cmd/stateshim")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

type stack struct {
	*engine.Stack
	t *testing.T
}

func deploy(t *testing.T, p engine.Program) stack {
	t.Helper()
	created, err := toolchain.NewStack()
	require.NoError(t, err)
	s := stack{created, t}
	s.write(p).succeeds("up", "--skip-preview")
	return s
}

func (s stack) write(p engine.Program) stack {
	s.t.Helper()
	require.NoError(s.t, s.Write(p))
	return s
}

func (s stack) clone() stack {
	s.t.Helper()
	clone, err := s.Clone()
	require.NoError(s.t, err)
	return stack{clone, s.t}
}

// through returns the same stack, with its commands going through `stateshim run`.
func (s stack) through(flags ...string) stack {
	wrapped := *s.Stack
	wrapped.Wrapper = append(append([]string{stateshim, "run"}, flags...), "--")
	return stack{&wrapped, s.t}
}

func (s stack) run(args ...string) engine.Result {
	s.t.Helper()
	result, err := s.Run(args...)
	require.NoError(s.t, err)
	return result
}

func (s stack) succeeds(args ...string) engine.Result {
	s.t.Helper()
	result := s.run(args...)
	require.False(s.t, result.Failed, result.Output)
	return result
}

func file(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
