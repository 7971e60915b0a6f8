// Package run puts `stateshim run` in front of bare provider binaries, on the real engine.
package run

import (
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

var (
	toolchain *engine.Toolchain
	stateshim string
)

func TestMain(m *testing.M) {
	if os.Getenv(siteVariable) != "" {
		serveSite()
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

func deploy(t *testing.T, p engine.Program) stack {
	t.Helper()
	return deployOn(t, engine.Current, acme.SDKv2, p)
}

func deployOn(t *testing.T, cli engine.CLI, kind acme.Kind, p engine.Program) stack {
	t.Helper()
	if _, err := os.Stat(filepath.Join(toolchain.Bin, string(cli))); err != nil {
		t.Skip("run `make engine-oldest` first")
	}
	created, err := toolchain.NewStack()
	require.NoError(t, err)
	created.CLI = cli
	for _, release := range acme.Releases() {
		require.NoError(t, created.Install(acme.Plugin{Kind: kind, Release: release}))
	}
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

// in returns the same stack for a subtest.
func (s stack) in(t *testing.T) stack { return stack{s.Stack, t} }

func (s stack) state() engine.State {
	s.t.Helper()
	state, err := s.Export()
	require.NoError(s.t, err)
	return state
}

func (s stack) cloudObjects() []string {
	s.t.Helper()
	objects, err := s.Cloud.Objects()
	require.NoError(s.t, err)
	return objects
}

func (s stack) assertNothingInPlainText() {
	s.t.Helper()
	files, err := s.StateFilesWith(acme.SecretPrefix)
	require.NoError(s.t, err)
	require.Empty(s.t, files)
}

// said joins the diagnostics on a resource.
func said(result engine.Result, name string) string { return strings.Join(result.Messages[name], "\n") }

// acmeRules is the path of the example provider's whole rule file.
func acmeRules(t *testing.T) string {
	t.Helper()
	path, err := filepath.Abs("../../internal/provider/acme/rules.yaml")
	require.NoError(t, err)
	return path
}

func parallel(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}
