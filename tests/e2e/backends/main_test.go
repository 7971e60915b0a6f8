// Package backends runs stateshim where teams keep their state and start Pulumi: on a stand-in for Pulumi Cloud, in CI,
// and behind a launcher.
package backends

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
	"github.com/stateshim/stateshim/tests/internal/service"
)

var (
	toolchain *acmetest.Toolchain
	acmeRules string
)

func TestMain(m *testing.M) {
	var err error
	if acmeRules, err = filepath.Abs("../../internal/provider/acme/rules.yaml"); err != nil {
		log.Fatal(err)
	}
	acmetest.Main(m, func(t *acmetest.Toolchain) { toolchain = t })
}

// newID is in the state of [programs.Principal] once that is migrated.
const newID = "/servicePrincipals/"

// withSecrets has an ID that changes, and a secret input and output that rules move.
func withSecrets(release acme.Release) engine.Program {
	p := programs.Join(programs.Principal, programs.Database)(release)
	if release == acme.New {
		p = p.WithOption("additionalSecretOutputs", []string{"connectionString"}, "db")
	}
	return p
}

type stack struct {
	*engine.Stack
	t *testing.T
	// unset has variables of the harness that stateshim does not get.
	unset []string
}

func newStack(t *testing.T) stack {
	t.Helper()
	s, err := toolchain.NewStack()
	require.NoError(t, err)
	return stack{Stack: s, t: t}
}

// onService has created and selected a stack `dev` outside the default organization.
func onService(t *testing.T) (stack, *service.Service) {
	t.Helper()
	s, cloud := newStack(t), service.Start(t)
	require.NoError(t, os.Remove(s.Settings("dev"))) // it has a passphrase's salt
	s.Env = append(cloud.Env(), "PULUMI_STACK=acme/dev")
	s.unset = []string{"PULUMI_STACK", "PULUMI_CONFIG_PASSPHRASE"}
	s.pulumi("stack", "init", "acme/dev")
	return s, cloud
}

// outdated deploys a program with the old release, and writes it for the new one. Other stacks of a service get it
// too, each in a cloud of its own.
func (s stack) outdated(source programs.Source, others ...string) stack {
	s.t.Helper()
	s.MustWrite(s.t, source(acme.Old))
	for _, name := range others {
		s.pulumi("stack", "init", "--no-select", name)
		s.MustClone(s.t).Up(s.t, "--stack", name)
	}
	s.Up(s.t)
	s.MustWrite(s.t, source(acme.New))
	return s
}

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

func (s stack) export(flags ...string) string {
	s.t.Helper()
	return s.pulumi(append([]string{"stack", "export"}, flags...)...)
}

func (s stack) tool(program string, args ...string) *exec.Cmd {
	cmd := s.Tool(program, args...)
	cmd.Env = slices.DeleteFunc(cmd.Env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(s.unset, name)
	})
	return cmd
}

func (s stack) stateshim(args ...string) engine.Result {
	s.t.Helper()
	result := s.MustObserve(s.t, s.tool(toolchain.Stateshim, args...))
	s.t.Log(result.Output)
	return result
}

// upgrade runs `stateshim upgrade --yes`, which must show no secret and exit as its report says.
func (s stack) upgrade(flags ...string) (all report.Report) {
	s.t.Helper()
	var stdout bytes.Buffer
	cmd := s.tool(toolchain.Stateshim, append([]string{"upgrade", "--yes", "--json"}, flags...)...)
	cmd.Stdout = &stdout
	result := s.MustObserve(s.t, cmd)
	require.NoError(s.t, json.Unmarshal(stdout.Bytes(), &all), result.Output)
	s.t.Log("\n" + all.Plan() + all.Result())
	assert.NotContains(s.t, stdout.String()+result.Output, acme.SecretPrefix)
	assert.Equal(s.t, !all.Succeeded(), result.Failed)
	return all
}

// upgrades expects the selected stack to be upgraded, so that plain Pulumi has nothing left to do.
func (s stack) upgrades(flags ...string) *report.Stack {
	s.t.Helper()
	objects := s.Objects(s.t)
	outcome := s.upgrade(flags...).Stacks[0]
	require.Equal(s.t, report.Upgraded, outcome.Status)
	s.Succeeds(s.t, "preview", "--expect-no-changes")
	assert.Equal(s.t, objects, s.Objects(s.t))
	return outcome
}

func statuses(all report.Report) map[string]report.Status {
	byName := map[string]report.Status{}
	for _, s := range all.Stacks {
		byName[s.Stack] = s.Status
	}
	return byName
}

// script puts an executable into a new folder, which it returns.
func script(t *testing.T, name, text string) string {
	t.Helper()
	path := engine.TempFile(t, name, "#!/bin/sh\n"+text+"\n")
	require.NoError(t, os.Chmod(path, 0o700))
	return filepath.Dir(path)
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
