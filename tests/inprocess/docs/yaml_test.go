package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/migrate"
)

func yamlBlocks(t *testing.T, page string) (blocks []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// lint checks a workflow in a repository that has this one's action, whose inputs and outputs actionlint then knows.
func lint(t *testing.T, workflow, action string) (string, error) {
	t.Helper()
	dir := t.TempDir()
	workflow = regexp.MustCompile(`stateshim/stateshim@\S+`).ReplaceAllString(workflow, "./")
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		".git/HEAD": {}, "action.yml": {Data: []byte(action)}, ".github/workflows/w.yml": {Data: []byte(workflow)},
	}))
	linter, err := filepath.Abs(filepath.Join(root, "bin", "actionlint"))
	require.NoError(t, err)
	cmd := exec.Command(linter)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestWorkflowsAndTheActionPassActionlint(t *testing.T) {
	action := read(t, filepath.Join(root, "action.yml"))
	for page, mistakes := range map[string][][2]string{
		"provider-ci.md": {{"runs-on", "run-on"}},
		"ci.md":          {{"runs-on", "run-on"}, {"outputs.backups", "outputs.backup"}, {"using: composite", "using: other"}},
	} {
		blocks := yamlBlocks(t, filepath.Join(root, "docs", page))
		at := slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, "\njobs:") })
		require.GreaterOrEqual(t, at, 0, page)
		output, err := lint(t, blocks[at], action)
		require.NoError(t, err, "`make bin/actionlint` builds the linter\n%s", output)
		for _, mistake := range mistakes {
			spoil := strings.NewReplacer(mistake[:]...).Replace
			_, err = lint(t, spoil(blocks[at]), spoil(action))
			require.Error(t, err, mistake[1])
		}
	}
}

func TestRuleAndMoveFilesParse(t *testing.T) {
	var ruleFiles, moveFiles int
	for _, page := range pages(t) {
		for _, block := range yamlBlocks(t, page) {
			var err error
			switch {
			case regexp.MustCompile(`(?m)^(moves|components):`).MatchString(block):
				_, err = moves.Parse(page, []byte(block))
				moveFiles++
			case regexp.MustCompile(`(?m)^(version|accept):`).MatchString(block):
				_, err = migrate.Parse(page, []byte(block))
				ruleFiles++
			}
			require.NoError(t, err, block)
		}
	}
	require.NotZero(t, ruleFiles)
	require.NotZero(t, moveFiles)
}
