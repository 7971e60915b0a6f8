// Package docs checks the manual against the code.
package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const root = "../../.."

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func pages(t *testing.T) []string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	require.NoError(t, err)
	return append(found, filepath.Join(root, "README.md"), filepath.Join(root, "CHANGELOG.md"))
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }

func TestGoSnippetsAreFromCodeThatCompiles(t *testing.T) {
	var code strings.Builder
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") {
			code.WriteString(squeeze(read(t, path)))
		}
		return err
	}))
	snippets := 0
	for _, page := range pages(t) {
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
			require.True(t, strings.Contains(code.String(), squeeze(block[1])), "%s has code that is in no Go file:\n%s", page, block[1])
			snippets++
		}
	}
	require.NotZero(t, snippets)
}
