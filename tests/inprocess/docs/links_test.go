package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

var (
	codeBlock = regexp.MustCompile("(?s)```.*?```")
	// localLink leaves out an address with a scheme.
	localLink   = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(t *testing.T, page string) string {
	t.Helper()
	return codeBlock.ReplaceAllString(read(t, page), "")
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) map[string]bool {
	t.Helper()
	anchors := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		name := strings.ReplaceAll(words, " ", "-")
		anchor := name
		for repeat := 1; anchors[anchor]; repeat++ {
			anchor = fmt.Sprintf("%s-%d", name, repeat)
		}
		anchors[anchor] = true
	}
	return anchors
}

// brokenLinks lists a page's links whose file or heading does not exist.
func brokenLinks(t *testing.T, page string) (broken []string) {
	t.Helper()
	for _, match := range localLink.FindAllStringSubmatch(prose(t, page), -1) {
		file, anchor, hasAnchor := strings.Cut(match[1], "#")
		target := page
		if file != "" {
			target = filepath.Join(filepath.Dir(page), file)
		}
		if _, err := os.Stat(target); err != nil || hasAnchor && !anchorsOf(t, target)[anchor] {
			broken = append(broken, match[1])
		}
	}
	return broken
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		require.Empty(t, brokenLinks(t, page), page)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	const page = `# Own heading

Sound: [a](other.md), [b](#own-heading), [c](other.md#a-providers-run---protect), [d](other.md#twice-1).
Broken: [e](gone.md), [f](#twice), [g](other.md#own-heading), [h](other.md#twice-2), [i](other.md#comment).
`
	const other = "# A provider's `run --protect`\n## Twice\n## Twice\n```sh\n# comment\n```\n"
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{"page.md": {Data: []byte(page)}, "other.md": {Data: []byte(other)}}))

	require.Equal(t,
		[]string{"gone.md", "#twice", "other.md#own-heading", "other.md#twice-2", "other.md#comment"},
		brokenLinks(t, filepath.Join(dir, "page.md")))
}
