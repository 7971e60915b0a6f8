package upgrade

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// beforePulumi puts a script in front of the CLI, which is $REAL there.
func (s stack) beforePulumi(script string) {
	s.t.Helper()
	dir := s.t.TempDir()
	text := "#!/bin/sh\nREAL=" + filepath.Join(toolchain.Bin, "pulumi") + "\n" + script + "\nexec $REAL \"$@\"\n"
	require.NoError(s.t, os.WriteFile(filepath.Join(dir, "pulumi"), []byte(text), 0o700))
	s.Env = append(s.Env, "PATH="+dir+":"+toolchain.Bin+":"+os.Getenv("PATH"))
}

func TestSurroundings(t *testing.T) {
	t.Parallel()
	source := programs.Join(programs.Domain, programs.Principal, programs.Database)
	rules := []string{"--rules", acmeRules}
	next := source(acme.New).WithOption("additionalSecretOutputs", []string{"connectionString"}, "db")
	old := deploy(t, source(acme.Old)).write(next)

	old.each("a dry run, and no answer, write nothing", func(t *testing.T, s stack) {
		before := s.pulumi("stack", "export")
		assert.Equal(t, report.Planned, s.upgrade(append(rules, "--dry-run")...).Status)
		unanswered, err := s.Observe(s.Tool(stateshim, append([]string{"upgrade"}, rules...)...))
		require.NoError(t, err)
		assert.True(t, unanswered.Failed)
		assert.Contains(t, unanswered.Output, "Changes to state only")
		assert.Contains(t, unanswered.Output, "--yes")
		assert.Equal(t, before, s.pulumi("stack", "export"))
	})
	old.each("settings cannot make it read, or store a part", func(t *testing.T, s stack) {
		project := filepath.Join(s.Command().Dir, "Pulumi.yaml")
		text, err := os.ReadFile(project)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(project, append([]byte(`{"options": {"refresh": "always"},`), text[1:]...), 0o600))
		plain := s.Env
		s.Env = append(s.Env, "PULUMI_OPTION_REFRESH=true", "PULUMI_OPTION_TARGET="+next.URN("domain"),
			"PULUMI_OPTION_SHOW_SECRETS=true")
		assert.Empty(t, s.upgrades(rules...).Calls)
		s.Env = plain
		s.assertSettled()
	})
	old.each("pending operations", func(t *testing.T, s stack) {
		// An import would clear them.
		editJSON(t, s.Checkpoint("dev"), func(file *struct {
			Version    int                  `json:"version"`
			Checkpoint apitype.CheckpointV3 `json:"checkpoint"`
		},
		) {
			latest := file.Checkpoint.Latest
			latest.PendingOperations = []apitype.OperationV2{{Resource: latest.Resources[2], Type: apitype.OperationTypeUpdating}}
		})
		assert.Contains(t, s.isStopped(report.Failed, rules...).Error, "pending operations")
	})
	old.each("a stack that changes after the plan", func(t *testing.T, s stack) {
		s.beforePulumi(`if [ "$1" = preview ]; then $REAL "$@"; $REAL state protect --all --yes >&2; exit; fi`)
		o := s.upgrade(append(rules, "--yes")...)
		assert.Contains(t, o.Error, "the stack changed after the plan was made")
		assert.EqualValues(t, acme.UUID("deployer"), s.state().Resource("principal").ID)
	})
	old.each("a locked stack", func(t *testing.T, s stack) {
		lock := s.lock("dev")
		o := s.upgrade(append(rules, "--yes")...)
		assert.Equal(t, report.Failed, o.Status)
		assert.Contains(t, o.Error, "locked")
		assert.FileExists(t, lock)
		assert.EqualValues(t, acme.UUID("deployer"), s.state().Resource("principal").ID)
	})
	old.each("a CLI that is too old", func(t *testing.T, s stack) {
		s.beforePulumi(`[ "$1" = version ] && echo v3.125.0 && exit`)
		output, err := s.Tool(stateshim, "upgrade", "--yes").CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(output), "this is Pulumi v3.125.0, and `stateshim upgrade` needs v3.246.0")
	})
	old.each("a program that fails", func(t *testing.T, s stack) {
		s.write(next.WithInput("record", "value", "${domain.nothing}"))
		assert.Contains(t, s.isStopped(report.Failed, rules...).Error, "nothing")
	})
}

// lock makes it look as if an update of a stack were running.
func (s stack) lock(name string) (path string) {
	s.t.Helper()
	path = filepath.Join(s.Command().Dir, "../backend/.pulumi/locks/organization/shop", name, "other.json")
	require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(s.t, os.WriteFile(path, []byte(`{"pid": 1, "username": "ci", "hostname": "runner"}`), 0o600))
	return path
}

func editJSON[T any](t *testing.T, path string, edit func(*T)) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var content T
	require.NoError(t, json.Unmarshal(text, &content))
	edit(&content)
	text, err = json.Marshal(content)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, text, 0o600))
}

func TestNothingToMigrate(t *testing.T) {
	t.Parallel()
	s := newStack(t, engine.Current, acme.Plugin{})
	s.write(programs.Bucket(acme.Old)).isStopped(report.Current)
	assert.Empty(t, s.up(programs.Bucket(acme.Old)).isStopped(report.Current).Calls)
}
