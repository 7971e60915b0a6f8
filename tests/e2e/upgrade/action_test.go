package upgrade

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// A job is what the action leaves behind.
type job struct {
	engine.Result
	summary, path string
	outputs       map[string]string
}

type inputs = map[string]string

// action runs the step in action.yml as a runner does. The stack's environment may take stateshim off PATH.
func (s stack) action(event, branch string, with inputs) job {
	s.t.Helper()
	root, err := filepath.Abs("../../..")
	require.NoError(s.t, err)
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	require.NoError(s.t, yaml.Unmarshal([]byte(s.read(filepath.Join(root, "action.yml"))), &action))
	require.Len(s.t, action.Runs.Steps, 1)
	step := action.Runs.Steps[0]
	require.NotContains(s.t, step.Run, "${{", "an expression in a script is code")

	expressions := map[string]string{"${{ github.event.repository.default_branch }}": "main"}
	for name, input := range action.Inputs {
		expressions["${{ inputs."+name+" }}"] = input.Default
	}
	for name, value := range with {
		require.Contains(s.t, action.Inputs, name)
		expressions["${{ inputs."+name+" }}"] = value
	}
	cmd := s.Tool("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	for name, expression := range step.Env {
		require.Contains(s.t, expressions, expression)
		cmd.Env = append(cmd.Env, name+"="+expressions[expression])
	}
	summary, output, path := file(s.t, ""), file(s.t, ""), file(s.t, "")
	cmd.Env = append(cmd.Env, "GITHUB_ACTION_PATH="+root, "GITHUB_EVENT_NAME="+event, "GITHUB_REF=refs/heads/"+branch, "GITHUB_SHA=0a1b",
		"GITHUB_STEP_SUMMARY="+summary, "GITHUB_OUTPUT="+output, "GITHUB_PATH="+path, "RUNNER_TEMP="+s.t.TempDir())

	result := s.MustObserve(s.t, cmd)
	s.t.Log(result.Output)
	assert.Empty(s.t, result.Writes())
	j := job{Result: result, summary: s.read(summary), path: strings.TrimSpace(s.read(path)), outputs: map[string]string{}}
	for line := range strings.Lines(s.read(output)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		j.outputs[name] = value
	}
	return j
}

func (s stack) read(path string) string {
	s.t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(s.t, err)
	return string(text)
}

func (s stack) onPath(dir string) {
	s.Env = append(s.Env, "PATH="+strings.Join([]string{dir, toolchain.Bin, os.Getenv("PATH")}, ":"))
}

func TestAction(t *testing.T) {
	t.Parallel()
	old := deploy(t, programs.Join(programs.Principal, programs.Bucket)(acme.Old)).fork("prod")
	old.up(programs.Principal(acme.Old)).write(programs.Principal(acme.New))

	old.each("a pull request, and then the merge", func(t *testing.T, s stack) {
		// The first step builds the command, with this machine's caches.
		goEnv, err := exec.Command("go", "env").Output()
		require.NoError(t, err)
		for _, setting := range regexp.MustCompile(`(?m)^(GOCACHE|GOMODCACHE|GOENV)='(.*)'$`).FindAllStringSubmatch(string(goEnv), -1) {
			s.Env = append(s.Env, setting[1]+"="+setting[2])
		}
		var j job
		assert.Empty(t, s.written(func() { j = s.action("pull_request", "renovate/acme", nil) }))
		assert.True(t, j.Failed)
		assert.Contains(t, j.summary, "- **Blocked (1):** `prod`\n- **Safe to upgrade (1):** `dev`")
		assert.Equal(t, j.summary, s.read(j.outputs["report"]))
		assert.Regexp(t, `(?s)^::stop-commands::\w{32}\n.*would be deleted.*\n::\w{32}::\n$`, j.Output)

		first := j.outputs["artifact"]

		s.onPath(j.path)
		assert.Equal(t, []string{"dev", "prod"}, s.written(func() {
			j = s.action("push", "main", inputs{"stacks": " dev \r\n\nprod", "allow": "bucket\n", "rules": acmeRules})
		}))
		assert.False(t, j.Failed)
		assert.Contains(t, j.summary, "- **Upgraded (2):** `dev`, `prod`")
		backups, err := os.ReadDir(j.outputs["backups"])
		require.NoError(t, err)
		assert.Len(t, backups, 2)
		assert.NotEqual(t, first, j.outputs["artifact"])
		s.assertSettled()
	})
	old.each("inputs are data", func(t *testing.T, s stack) {
		s.onPath(filepath.Dir(stateshim))
		proof := filepath.Join(t.TempDir(), "ran")
		text := "$(touch " + proof + ") `touch " + proof + "`; touch " + proof + " * --yes"
		var j job
		assert.Empty(t, s.written(func() {
			j = s.action("pull_request", "main", inputs{"stacks": "dev", "allow": text + "\n--yes"})
		}))
		assert.False(t, j.Failed)
		assert.Contains(t, j.summary, `--allow "`+text+`" matches no resource`)
		assert.Contains(t, j.summary, `--allow "--yes" matches no resource`)
		assert.NoFileExists(t, proof)
	})
	old.each("what is unclear writes nothing", func(t *testing.T, s stack) {
		s.onPath(filepath.Dir(stateshim))
		for _, c := range []struct {
			event, branch string
			with          inputs
			want          string
		}{
			{"push", "renovate/acme", nil, "not the default branch"},
			{"pull_request_target", "main", nil, "checked out the base branch"},
			{"issue_comment", "main", nil, "set dry-run"},
			{"push", "main", inputs{"dry-run": "yes"}, "set dry-run"},
			{"push", "main", inputs{"stacks": "\n"}, "stacks is empty"},
			{"push", "main", inputs{"rules": "missing.yaml"}, "could not start"},
		} {
			assert.Empty(t, s.written(func() {
				j := s.action(c.event, c.branch, c.with)
				assert.True(t, j.Failed)
				assert.Contains(t, j.summary, c.want)
			}))
		}
	})
}
