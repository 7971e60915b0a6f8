package fix

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
	"github.com/stateshim/stateshim/internal/fix/source"
)

// planToRename gives each file's first letter another.
func planToRename(t *testing.T, dir string, names ...string) *Plan {
	t.Helper()
	p := &Plan{Files: &source.Files{Dir: dir}}
	for _, name := range names {
		p.edits = append(p.edits, source.Edit{Span: source.Span{File: name, End: 1}, Text: "é"})
	}
	var err error
	p.Texts, err = p.Files.Edited(p.edits)
	require.NoError(t, err)
	return p
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	all := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		all[entry.Name()] = string(text)
	}
	return all
}

func TestAFileKeepsItsEncodingModeAndLink(t *testing.T) {
	dir := fixtest.Write(t, map[string]string{"plain": "a\r\n", "marked": "\xef\xbb\xbfa\n", "wide": "\xff\xfea\x00\n\x00", "target": "a"})
	require.NoError(t, os.Chmod(filepath.Join(dir, "plain"), 0o755))
	require.NoError(t, os.Symlink("target", filepath.Join(dir, "link")))

	require.NoError(t, planToRename(t, dir, "plain", "marked", "wide", "link").Write())

	assert.Equal(t, map[string]string{
		"plain": "é\r\n", "marked": "\xef\xbb\xbfé\n", "wide": "\xff\xfe\xe9\x00\n\x00", "target": "é", "link": "é",
	}, contents(t, dir))
	info, err := os.Stat(filepath.Join(dir, "plain"))
	require.NoError(t, err)
	assert.EqualValues(t, 0o755, info.Mode().Perm())
}

func TestNoFileIsWrittenIfOneCannotBe(t *testing.T) {
	dir := fixtest.Write(t, map[string]string{"first": "a", "second": "a"})
	p := planToRename(t, dir, "first", "second")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "second"), []byte("saved meanwhile"), 0o600))

	require.ErrorContains(t, p.Write(), "cannot write second, so no file was changed: it has changed since it was read")
	assert.Equal(t, map[string]string{"first": "a", "second": "saved meanwhile"}, contents(t, dir))
}

func TestOverlappingEditsAreRefused(t *testing.T) {
	files := &source.Files{Dir: fixtest.Write(t, map[string]string{"f": "one\ntwo"})}
	edit := func(start, end int, text string) source.Edit {
		return source.Edit{Span: source.Span{File: "f", Start: start, End: end}, Text: text}
	}
	_, err := files.Edited([]source.Edit{edit(4, 6, "x"), edit(5, 7, "y")})
	require.ErrorContains(t, err, "f:2: two edits overlap")

	deletions := []source.Edit{edit(0, 3, ""), edit(2, 4, "")}
	texts, err := files.Edited(deletions)
	require.NoError(t, err)
	assert.Equal(t, "two", string(texts["f"]))
	assert.Equal(t, 1, files.LineAfter(edit(4, 7, "").Span, deletions))
}
