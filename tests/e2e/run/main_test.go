// Package run puts `stateshim run` in front of bare provider binaries, on the real engine.
package run

import (
	"os"
	"path/filepath"
	"testing"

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
	if os.Getenv(siteVariable) != "" {
		serveSite()
		return
	}
	acmetest.Main(m, func(t *acmetest.Toolchain) { toolchain, stateshim = t, t.Stateshim })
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
	require.NoError(t, acmetest.InstallReleases(created, acme.Plugin{Kind: kind}))
	s := stack{created, t}
	s.write(p).Up(t)
	return s
}

func (s stack) write(p engine.Program) stack {
	s.MustWrite(s.t, p)
	return s
}

func (s stack) clone() stack { return stack{s.MustClone(s.t), s.t} }

func (s stack) through(flags ...string) stack { return stack{s.Through(flags...), s.t} }

func (s stack) run(args ...string) engine.Result { return s.Try(s.t, args...) }

func (s stack) succeeds(args ...string) engine.Result { return s.Succeeds(s.t, args...) }

func file(t *testing.T, text string) string { return engine.TempFile(t, "file.yaml", text) }

// in returns the same stack for a subtest.
func (s stack) in(t *testing.T) stack { return stack{s.Stack, t} }

func (s stack) state() engine.State { return s.MustExport(s.t) }

func (s stack) cloudObjects() []string { return s.Objects(s.t) }

func (s stack) assertNothingInPlainText() {
	s.t.Helper()
	require.Empty(s.t, s.Leaks(s.t, acme.SecretPrefix))
}

// acmeRules is the path of the example provider's whole rule file.
func acmeRules(t *testing.T) string {
	t.Helper()
	path, err := filepath.Abs("../../internal/provider/acme/rules.yaml")
	require.NoError(t, err)
	return path
}

var (
	parallel = engine.Parallel
	said     = engine.Result.Said
)
