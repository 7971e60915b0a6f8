// Package review uses the report of `stateshim upgrade` as a new user would, on the real engine.
package review

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var toolchain *engine.Toolchain

func TestMain(m *testing.M) {
	engine.Main(m, func(t *engine.Toolchain) error {
		toolchain = t
		return nil
	})
}

var emptyStack = sync.OnceValues(func() (*engine.Stack, error) {
	s, err := toolchain.NewStack()
	if err != nil {
		return nil, err
	}
	s.StepsOf = acme.Name
	return s, acmetest.InstallReleases(s, acme.Plugin{Kind: acme.Muxed, Unaided: true})
})

var reportSchema = sync.OnceValues(func() (*jsonschema.Schema, error) {
	return jsonschema.Compile("../../../schemas/report.schema.json")
})

type (
	object = engine.Map
	// changes is what [engine.Result.Changes] returns.
	changes = map[string]string
)

type stack struct {
	*engine.Stack
	t *testing.T
}

func deploy(t *testing.T, p engine.Program) stack {
	t.Helper()
	empty, err := emptyStack()
	require.NoError(t, err)
	s := stack{empty.MustClone(t), t}.write(p)
	s.Up(t)
	return s
}

func (s stack) write(p engine.Project) stack {
	s.MustWrite(s.t, p)
	return s
}

// each runs a parallel subtest on a copy of the stack.
func (s stack) each(name string, test func(*testing.T, stack)) {
	engine.Parallel(s.t, name, func(t *testing.T) { test(t, stack{s.MustClone(t), t}) })
}

// pending is what a plain preview would do.
func (s stack) pending() changes { return s.Succeeds(s.t, "preview").Changes() }

// stateshim runs the command, which must neither write to the cloud nor show a secret. Output has only stderr.
func (s stack) stateshim(args ...string) (stdout string, result engine.Result) {
	s.t.Helper()
	var printed bytes.Buffer
	cmd := s.Tool(toolchain.Stateshim, args...)
	cmd.Stdout = &printed
	result = s.MustObserve(s.t, cmd)
	s.t.Logf("$ stateshim %s\n%s%s", strings.Join(args, " "), &printed, result.Output)
	assert.Empty(s.t, result.Writes())
	assert.NotContains(s.t, printed.String()+result.Output, acme.SecretPrefix)
	return printed.String(), result
}

// An outcome is one report. Its Stack is the first, and text is what a person reads.
type outcome struct {
	*report.Stack
	text string
}

// upgrade stores what is safe, expects one status of every stack, and checks the JSON against its schema.
func (s stack) upgrade(status report.Status, flags ...string) outcome {
	s.t.Helper()
	printed, result := s.stateshim(append([]string{"upgrade", "--json", "--yes"}, flags...)...)
	var all report.Report
	require.NoError(s.t, json.Unmarshal([]byte(printed), &all))
	text := all.Plan() + all.Result()
	s.t.Log("\n" + text)

	schema, err := reportSchema()
	require.NoError(s.t, err)
	var tree any
	require.NoError(s.t, json.Unmarshal([]byte(printed), &tree))
	assert.NoError(s.t, schema.Validate(tree))

	for _, one := range all.Stacks {
		require.Equal(s.t, status, one.Status, one.Stack)
	}
	assert.Equal(s.t, !all.Succeeded(), result.Failed)
	return outcome{all.Stacks[0], text}
}

// blocker is the finding that blocks a resource.
func (o outcome) blocker(t *testing.T, name string) report.Finding {
	t.Helper()
	for _, f := range o.Blocked {
		if f.URN.Name() == name {
			return *f
		}
	}
	require.FailNow(t, name+" is not blocked")
	return report.Finding{}
}

func named(t *testing.T, findings []report.Finding, name string) report.Finding {
	t.Helper()
	for _, f := range findings {
		if f.URN.Name() == name {
			return f
		}
	}
	require.FailNow(t, "there is no finding about "+name)
	return report.Finding{}
}

// quoted takes the groups of a pattern out of the report's text.
func (o outcome) quoted(t *testing.T, pattern string) []string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(o.text)
	require.NotNil(t, match, "the report has no %s", pattern)
	return match[1:]
}

func moveFile(t *testing.T, entries ...string) string {
	return engine.TempFile(t, "moves.yaml", "version: 1\nmoves:\n- "+strings.Join(entries, "\n- ")+"\n")
}

func secret(text string) object { return object{"fn::secret": acme.SecretPrefix + text} }
