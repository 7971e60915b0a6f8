// Package programs runs stateshim on the real engine with what teams have beyond YAML: Node, the Automation API, remote
// components, policy packs, views and state migrations.
package programs

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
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
	// self is the test binary.
	self      string
	acmeRules string
)

// roleVariable makes the test binary one of the roles, which saves linking another for each.
const roleVariable = "PROGRAMS_ROLE"

var roles = map[string]func() error{
	"inline": runInline, "component": serveComponent, "policies": servePolicies, "views": serveViews, "migrations": serveMigrations,
}

func TestMain(m *testing.M) {
	if role := roles[os.Getenv(roleVariable)]; role != nil {
		if err := role(); err != nil {
			log.Fatal(err)
		}
		return
	}
	var err error
	if self, err = os.Executable(); err != nil {
		log.Fatal(err)
	}
	if acmeRules, err = filepath.Abs("../../internal/provider/acme/rules.yaml"); err != nil {
		log.Fatal(err)
	}
	acmetest.Main(m, func(t *acmetest.Toolchain) { toolchain = t })
}

type stack struct {
	*engine.Stack
	t *testing.T
}

func newStack(t *testing.T) stack {
	t.Helper()
	created, err := toolchain.NewStack()
	require.NoError(t, err)
	return stack{created, t}
}

// install makes a role both releases of a provider. It finds its release in releaseVariable.
func (s stack) install(name, role string) stack {
	for _, release := range []acme.Release{acme.Old, acme.New} {
		variables := []string{roleVariable + "=" + role, releaseVariable + "=" + string(release)}
		s.MustInstall(s.t, engine.Binary{Name: name, Version: release, Path: self, Variables: variables})
	}
	return s
}

const releaseVariable = "PROGRAMS_RELEASE"

func (s stack) write(p engine.Project) stack {
	s.MustWrite(s.t, p)
	return s
}

func (s stack) up(p engine.Project) stack {
	s.t.Helper()
	s.write(p).Up(s.t)
	return s
}

// each runs a parallel subtest on a copy of the stack.
func (s stack) each(name string, test func(*testing.T, stack)) {
	engine.Parallel(s.t, name, func(t *testing.T) { test(t, stack{s.MustClone(t), t}) })
}

// upgrade runs the command with --yes, and expects a status. The cloud is never written to, no secret shows, and state
// changes only in an upgrade.
func (s stack) upgrade(want report.Status, args ...string) *report.Stack {
	s.t.Helper()
	before := s.checkpoint()
	var stdout bytes.Buffer
	cmd := s.Tool(toolchain.Stateshim, append([]string{"upgrade", "--json", "--yes"}, args...)...)
	cmd.Stdout = &stdout
	result := s.MustObserve(s.t, cmd)
	var all report.Report
	require.NoError(s.t, json.Unmarshal(stdout.Bytes(), &all), result.Output)
	s.t.Log("\n" + result.Output + all.Plan() + all.Result())

	require.Equal(s.t, want, all.Stacks[0].Status)
	assert.Equal(s.t, !all.Succeeded(), result.Failed)
	assert.Equal(s.t, want == report.Upgraded, before != s.checkpoint(), "whether state has changed")
	assert.Empty(s.t, result.Writes())
	assert.NotContains(s.t, stdout.String()+result.Output, acme.SecretPrefix)
	return all.Stacks[0]
}

func (s stack) checkpoint() string {
	s.t.Helper()
	text, err := os.ReadFile(s.Checkpoint("dev"))
	require.NoError(s.t, err)
	return string(text)
}

func (s stack) assertSettled() {
	s.t.Helper()
	s.Succeeds(s.t, "preview", "--expect-no-changes")
}

func byName(findings []report.Finding) map[string]report.Finding {
	all := map[string]report.Finding{}
	for _, f := range findings {
		all[f.URN.Name()] = f
	}
	return all
}

// newPrincipalID is the ID of the principal named deployer, in the new release.
var newPrincipalID = acme.PrincipalPrefix + acme.UUID("deployer")
