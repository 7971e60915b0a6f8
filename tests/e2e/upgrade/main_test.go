// Package upgrade runs `stateshim upgrade` on the real engine, against provider binaries.
package upgrade

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var (
	toolchain *acmetest.Toolchain
	stateshim string
	acmeRules string
)

func TestMain(m *testing.M) {
	var err error
	if acmeRules, err = filepath.Abs("../../internal/provider/acme/rules.yaml"); err != nil {
		log.Fatal(err)
	}
	acmetest.Main(m, func(t *acmetest.Toolchain) { toolchain, stateshim = t, t.Stateshim })
}

type stack struct {
	*engine.Stack
	t *testing.T
}

// newStack has both releases of a build of the provider. The old one never links the shim.
func newStack(t *testing.T, cli engine.CLI, plugin acme.Plugin) stack {
	t.Helper()
	created, err := toolchain.NewStack()
	require.NoError(t, err)
	created.CLI, plugin.Release = cli, acme.New
	require.NoError(t, created.Install(acmetest.Plugin(plugin)))
	plugin.Release, plugin.Shim, plugin.Rules, plugin.RuleFile = acme.Old, false, false, ""
	require.NoError(t, created.Install(acmetest.Plugin(plugin)))
	return stack{created, t}
}

func deploy(t *testing.T, p engine.Program) stack {
	t.Helper()
	return newStack(t, engine.Current, acme.Plugin{}).up(p)
}

func (s stack) up(p engine.Program) stack {
	s.t.Helper()
	s.write(p).Up(s.t)
	return s
}

func (s stack) write(p engine.Program) stack {
	s.MustWrite(s.t, p)
	return s
}

// each runs a parallel subtest on a copy of the stack.
func (s stack) each(name string, test func(*testing.T, stack)) {
	engine.Parallel(s.t, name, func(t *testing.T) { test(t, stack{s.MustClone(t), t}) })
}

func (s stack) run(args ...string) engine.Result { return s.Try(s.t, args...) }

func (s stack) succeeds(args ...string) engine.Result { return s.Succeeds(s.t, args...) }

// pulumi runs a command that changes no resource, and returns its stdout.
func (s stack) pulumi(args ...string) string {
	s.t.Helper()
	var stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(s.t, err, "%s", &stderr)
	return string(output)
}

func (s stack) state() engine.State { return s.MustExport(s.t) }

// edit changes the stored state.
func (s stack) edit(change func(*engine.State)) stack {
	s.t.Helper()
	state := s.state()
	change(&state)
	require.NoError(s.t, s.Import(state))
	return s
}

// An outcome is one run of the command. Its Stack is the first.
type outcome struct {
	engine.Result
	*report.Stack
	all report.Report
	// text is the report as a person reads it.
	text string
}

// upgrade runs the command, and checks what holds for every run: the cloud is not written to, no secret shows, and
// the exit status is the report's.
func (s stack) upgrade(flags ...string) outcome {
	s.t.Helper()
	var stdout bytes.Buffer
	cmd := s.Tool(stateshim, append([]string{"upgrade", "--json"}, flags...)...)
	cmd.Stdout = &stdout
	o := outcome{Result: s.MustObserve(s.t, cmd)}
	require.NoError(s.t, json.Unmarshal(stdout.Bytes(), &o.all), o.Output)
	o.Stack, o.text = o.all.Stacks[0], o.all.Plan()+o.all.Result()
	s.t.Log("\n" + o.text)
	assert.Empty(s.t, o.Writes())
	assert.NotContains(s.t, stdout.String()+o.Output, acme.SecretPrefix)
	assert.Equal(s.t, !o.all.Succeeded(), o.Failed)
	return o
}

func (s stack) upgrades(flags ...string) outcome {
	s.t.Helper()
	o := s.upgrade(append(flags, "--yes")...)
	require.Equal(s.t, report.Upgraded, o.Status)
	s.assertNothingInPlainText()
	return o
}

// isStopped expects a status with which nothing is written.
func (s stack) isStopped(status report.Status, flags ...string) outcome {
	s.t.Helper()
	before := s.pulumi("stack", "export")
	o := s.upgrade(append(flags, "--yes")...)
	require.Equal(s.t, status, o.Status)
	assert.Equal(s.t, before, s.pulumi("stack", "export"))
	assert.Empty(s.t, o.Backup)
	return o
}

// assertSettled checks that plain Pulumi has nothing to do, and no upgrader of the principal to run.
func (s stack) assertSettled() {
	s.t.Helper()
	for _, run := range acmetest.Upgrades(s.succeeds("preview", "--expect-no-changes")) {
		assert.NotEqual(s.t, "service_principal", run.Kind)
	}
}

// assertNothingInPlainText looks at the backend and the backups.
func (s stack) assertNothingInPlainText() {
	s.t.Helper()
	assert.Empty(s.t, s.Leaks(s.t, acme.SecretPrefix))
	backups, err := filepath.Glob(filepath.Join(s.Backups(), "*"))
	require.NoError(s.t, err)
	for _, path := range backups {
		text, err := os.ReadFile(path)
		require.NoError(s.t, err)
		assert.NotContains(s.t, string(text), acme.SecretPrefix)
	}
}

func file(t *testing.T, text string) string { return engine.TempFile(t, "file.yaml", text) }

// byName gives the words of each finding by its resource's name.
func byName(findings []report.Finding) map[string]string {
	all := map[string]string{}
	for _, f := range findings {
		if f.URN != "" {
			all[f.URN.Name()] = strings.TrimSpace(all[f.URN.Name()] + "\n" + f.What)
		}
	}
	return all
}

// blocked gives the whole explanation for each blocked resource.
func (o outcome) blocked() map[string]string {
	all := map[string]string{}
	for _, f := range o.Blocked {
		all[f.URN.Name()] = strings.Join(append([]string{f.What, f.Fix}, f.Details...), "\n")
	}
	return all
}
