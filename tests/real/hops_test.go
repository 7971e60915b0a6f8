package real

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
)

// secretMark is in every secret of a case.
const secretMark = "s3cr3t"

func TestCases(t *testing.T) {
	requireTools(t)
	dirs, err := filepath.Glob(filepath.Join("testdata", "*", "*.yaml"))
	require.NoError(t, err)
	for i, file := range dirs {
		dirs[i] = filepath.Dir(file)
	}
	for _, dir := range slices.Compact(dirs) {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			stages := readCase(t, dir)
			follow(t, stages)
			if slices.ContainsFunc(stages, func(s stage) bool { return s.Moves != "" }) {
				t.Log("The same move file, for a second stack")
				follow(t, stages)
			}
		})
	}
}

func follow(t *testing.T, stages []stage) {
	w := deploy(t, stages[0])
	for _, next := range stages[1:] {
		t.Logf("%s -> %s", w.project.version, next.Version)
		w.hop(next)
	}
}

// A world is a cloud, and both tools on it.
type world struct {
	t       *testing.T
	cloud   *cloud
	stack   stack
	oracle  oracle
	project project
}

func deploy(t *testing.T, first stage) *world {
	w := &world{t: t, cloud: newCloud(t), stack: newStack(t)}
	w.project = newProject(t, w.cloud).at(first)
	w.stack.become(w.project)
	w.stack.pulumi("up", "--yes", "--skip-preview", "--parallel=32") // most of the time goes to waiting
	require.NotEmpty(t, w.cloud.takeWrites(), "the proxy sees writes")
	w.oracle = newOracle(t, w.project, w.stack.resources())
	return w
}

func (w *world) hop(next stage) {
	t, from := w.t, w.project.version
	w.fix(next)
	w.project = w.project.at(next)
	w.stack.become(w.project)
	if next.Blocked != nil {
		w.expectBlocked(next.Blocked)
		w.project.program = patched(w.project.program, next.Advised)
		w.stack.become(w.project)
	}
	if next.Rules != "" {
		w.expectRefused(next.Rules)
	}

	flags := []string{"--yes"}
	if next.Moves != "" {
		write(t, w.stack.path("moves.yaml"), next.Moves)
		flags = append(flags, "--moves", w.stack.path("moves.yaml"))
	}

	result := w.upgrade(flags...)
	require.Equal(t, report.Upgraded, result.Status)
	assert.Equal(t, []report.ProviderChange{{Name: "aws", From: from, To: next.Version}}, result.Providers)
	w.assertNoSecretInFiles()
	w.compareWithOracle(next)
	require.Empty(t, w.cloud.takeWrites())

	w.stack.undoing(func() { w.stack.pulumi("refresh", "--yes", "--skip-preview") })
	w.cloud.undoing(func() {
		w.stack.undoing(func() { w.stack.pulumi("destroy", "--yes", "--skip-preview", "--parallel=32") })
	})
	require.NotEmpty(t, w.cloud.takeWrites())
}

func (w *world) upgrade(flags ...string) *report.Stack {
	var stderr strings.Builder
	cmd := w.stack.stateshim(append([]string{"upgrade", "--json"}, flags...)...)
	cmd.Stderr = &stderr
	text, _ := cmd.Output() // the report has the status
	var all report.Report
	require.NoError(w.t, json.Unmarshal(text, &all), stderr.String())
	w.t.Log("\n" + all.Plan() + all.Result())
	assert.NotContains(w.t, string(text)+stderr.String(), secretMark)
	return all.Stacks[0]
}

// expectBlocked also checks that Pulumi's own advice would have done no better.
func (w *world) expectBlocked(want map[string]string) {
	result := w.upgrade("--yes")
	require.Equal(w.t, report.Blocked, result.Status)
	require.Len(w.t, result.Blocked, len(want))
	for _, f := range result.Blocked {
		require.Contains(w.t, want, f.URN.Name())
		assert.Contains(w.t, f.What+" "+f.Fix, want[f.URN.Name()])
		assert.Zero(w.t, f.Position, "YAML gives none")
	}
	changes, err := w.stack.changes(w.stack.preview("--refresh", "--run-program"))
	destroys := slices.ContainsFunc(slices.Collect(maps.Values(changes)), func(op string) bool {
		return strings.Contains(op, "replace") || op == "delete"
	})
	creates := slices.ContainsFunc(result.Blocked, func(f *report.Finding) bool { return changes[f.URN.Name()] == "create" })
	assert.True(w.t, err != nil || destroys || creates, "a refresh gets through")
}

// expectRefused gives the command rules that do not fit the package's schema.
func (w *world) expectRefused(rules string) {
	path := w.stack.path("rules.yaml")
	write(w.t, path, rules)
	result := w.upgrade("--dry-run", "--rules", path)
	assert.Equal(w.t, report.Failed, result.Status)
	assert.Equal(w.t, 1, strings.Count(result.Error, "did you mean"), result.Error)
	assert.Empty(w.t, result.Notes)
}

func (w *world) compareWithOracle(s stage) {
	resources := w.stack.resources()
	ids := map[string]string{}
	for name, r := range resources {
		ids[name] = string(r.ID)
	}
	imports := map[string]string{}
	for name, id := range s.Imports {
		imports[name] = os.Expand(id, func(other string) string { return ids[other] })
	}
	want := w.oracle.upgrade(w.project, imports)
	assert.Equal(w.t, want.ids, ids)
	assert.Equal(w.t, want.outputs, w.stack.outputs())
	changes, err := w.stack.changes(w.stack.preview())
	require.NoError(w.t, err)
	assert.Subset(w.t, want.changes, changes, "a plain preview has a change that OpenTofu's plan lacks")
	for name, outputs := range s.Outputs {
		assert.Subset(w.t, resources[name].Outputs, outputs, name)
	}
}

func (w *world) assertNoSecretInFiles() {
	for _, dir := range []string{"backend", "home"} {
		require.NoError(w.t, filepath.WalkDir(w.stack.path(dir), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			text, err := os.ReadFile(path)
			assert.False(w.t, strings.Contains(string(text), secretMark), "%s holds a secret", path)
			return err
		}))
	}
}
