package docs

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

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

func TestWorkflowPassesActionlint(t *testing.T) {
	blocks := yamlBlocks(t, filepath.Join(root, "docs", "provider-ci.md"))
	require.NotEmpty(t, blocks)
	workflow := blocks[len(blocks)-1]
	require.Contains(t, workflow, "\njobs:")
	lint := func(text string) (string, error) {
		cmd := exec.Command(filepath.Join(root, "bin", "actionlint"), "-")
		cmd.Stdin = strings.NewReader(text)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	output, err := lint(workflow)
	require.NoError(t, err, "`make bin/actionlint` builds the linter\n%s", output)
	output, err = lint(strings.Replace(workflow, "runs-on", "run-on", 1))
	require.Error(t, err)
	require.Contains(t, output, "runs-on")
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
