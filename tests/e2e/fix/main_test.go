// Package fix runs `stateshim fix` and then the upgrade on the real engine, against provider binaries.
package fix

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var toolchain *acmetest.Toolchain

func TestMain(m *testing.M) {
	acmetest.Main(m, func(t *acmetest.Toolchain) { toolchain = t })
}

type stack struct {
	*engine.Stack
	t *testing.T
}

// newStack has both releases of the bare provider, and a program for the old one.
func newStack(t *testing.T, p engine.Project) stack {
	t.Helper()
	created, err := toolchain.NewStack()
	require.NoError(t, err)
	created.MustInstall(t, acmetest.Plugin(acme.Plugin{Release: acme.Old}))
	created.MustInstall(t, acmetest.Plugin(acme.Plugin{Release: acme.New}))
	created.MustWrite(t, p)
	return stack{created, t}
}

// each runs a parallel subtest on a copy of the stack.
func (s stack) each(name string, test func(*testing.T, stack)) {
	engine.Parallel(s.t, name, func(t *testing.T) { test(t, stack{s.MustClone(t), t}) })
}

func (s stack) read(name string) string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(filepath.Dir(s.Settings("any")), name))
	require.NoError(s.t, err)
	return string(text)
}

// raise changes the provider's version in the program, and nothing else.
func (s stack) raise() {
	s.t.Helper()
	s.MustWrite(s.t, engine.Files{"Pulumi.yaml": strings.ReplaceAll(s.read("Pulumi.yaml"), string(acme.Old), string(acme.New))})
}

// An outcome is one run of stateshim. Its Output is only what went to stderr.
type outcome struct {
	engine.Result
	stdout string
	status int
}

// stateshim checks what holds for every run: the cloud is not written to, and no secret shows.
func (s stack) stateshim(environment []string, args ...string) outcome {
	s.t.Helper()
	var stdout bytes.Buffer
	cmd := s.Tool(toolchain.Stateshim, args...)
	cmd.Env = append(cmd.Env, environment...)
	cmd.Stdout = &stdout
	o := outcome{Result: s.MustObserve(s.t, cmd), stdout: stdout.String()}
	s.t.Log(args, "\n", o.stdout, o.Output)
	require.Empty(s.t, o.Writes())
	require.NotContains(s.t, o.stdout+o.Output, acme.SecretPrefix)
	o.status = cmd.ProcessState.ExitCode()
	return o
}

func (s stack) succeeds(args ...string) outcome {
	s.t.Helper()
	o := s.stateshim(nil, args...)
	require.Zero(s.t, o.status)
	return o
}

// A report is what --json prints.
type report struct {
	Providers    []struct{ Name, From, To string }
	Files        []string
	Edited, Left []struct {
		File, What string
		Line       int
	}
}

func (o outcome) report(t *testing.T) (r report) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &r))
	return r
}
