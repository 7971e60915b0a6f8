package engine

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The methods in this file take a test, and fail it on any error of the harness.

// Try runs a command that may fail. Its output is in the log of a failed test.
func (s *Stack) Try(t testing.TB, args ...string) Result {
	t.Helper()
	result, err := s.Run(args...)
	require.NoError(t, err)
	t.Logf("$ pulumi %s\n%s", strings.Join(args, " "), result.Output)
	return result
}

// Succeeds runs a command that must succeed.
func (s *Stack) Succeeds(t testing.TB, args ...string) Result {
	t.Helper()
	result := s.Try(t, args...)
	require.False(t, result.Failed, "pulumi %s failed", args[0])
	return result
}

// Fails runs a command that must fail.
func (s *Stack) Fails(t testing.TB, args ...string) Result {
	t.Helper()
	result := s.Try(t, args...)
	require.True(t, result.Failed, "pulumi %s succeeded", args[0])
	return result
}

// Up must succeed. It skips the preview, which tests run themselves where it matters.
func (s *Stack) Up(t testing.TB, flags ...string) Result {
	t.Helper()
	return s.Succeeds(t, append([]string{"up", "--skip-preview"}, flags...)...)
}

// Stateshim runs the stateshim command, which may fail.
func (s *Stack) Stateshim(t testing.TB, args ...string) Result {
	t.Helper()
	return s.MustObserve(t, s.Tool(s.toolchain.Stateshim, args...))
}

// MustObserve is [Stack.Observe].
func (s *Stack) MustObserve(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	result, err := s.Observe(cmd)
	require.NoError(t, err)
	return result
}

// MustInstall is [Stack.Install].
func (s *Stack) MustInstall(t testing.TB, plugin Plugin) {
	t.Helper()
	require.NoError(t, s.Install(plugin))
}

// MustWrite is [Stack.Write].
func (s *Stack) MustWrite(t testing.TB, p Project) {
	t.Helper()
	require.NoError(t, s.Write(p))
}

// MustClone is [Stack.Clone].
func (s *Stack) MustClone(t testing.TB) *Stack {
	t.Helper()
	clone, err := s.Clone()
	require.NoError(t, err)
	return clone
}

// MustExport is [Stack.Export].
func (s *Stack) MustExport(t testing.TB) State {
	t.Helper()
	state, err := s.Export()
	require.NoError(t, err)
	return state
}

// Objects lists what the cloud holds.
func (s *Stack) Objects(t testing.TB) []string {
	t.Helper()
	objects, err := s.Cloud.Objects()
	require.NoError(t, err)
	return objects
}

// Leaks is [Stack.StateFilesWith].
func (s *Stack) Leaks(t testing.TB, text string) []string {
	t.Helper()
	files, err := s.StateFilesWith(text)
	require.NoError(t, err)
	return files
}
