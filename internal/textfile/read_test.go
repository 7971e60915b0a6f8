package textfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/stateshim/stateshim/internal/textfile/limit"
)

func TestSizeLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sparse")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, limit.Export+1))
	_, err := Read(path, nil, limit.Export)
	require.ErrorContains(t, err, "larger than the limit of 1024 MiB")

	_, err = Read(Stdin, strings.NewReader("12345"), 4)
	require.ErrorContains(t, err, "standard input is larger")
	text, err := Read(Stdin, strings.NewReader("1234"), 4)
	require.NoError(t, err)
	assert.Equal(t, "1234", string(text))
}

// spaces is a stream without end.
type spaces struct{}

func (spaces) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	return len(p), nil
}

func TestRefusingAStreamTakesLittleMoreMemoryThanTheLimit(t *testing.T) {
	const most = 32 << 20
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Read(Stdin, spaces{}, most)
	runtime.ReadMemStats(&after)

	require.ErrorContains(t, err, "larger than the limit of 32 MiB")
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(most+most/4))
}

func TestReadGivesTheSameTextHoweverItWasSaved(t *testing.T) {
	clean := strings.Repeat("é€😀\n", 250_000) // characters straddle the pieces that are read
	for name, saved := range map[string]encoding.Encoding{
		"UTF-8":             unicode.UTF8,
		"UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16LE":          unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":          unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		data, err := saved.NewEncoder().String(clean)
		require.NoError(t, err)
		text, err := Read(Stdin, strings.NewReader(data), limit.RuleFile)
		require.NoError(t, err, name)
		assert.True(t, clean == string(text), name)
	}
}

func TestReadNamesTheLineThatIsNotUTF8(t *testing.T) {
	for data, line := range map[string]string{
		"\n\"caf\xe9\"":                          "2",
		"\xef\xbb\xbf\n\ncaf\xe9":                "3",
		strings.Repeat("a\n", 10_000) + "\xe9\n": "10001",
	} {
		_, err := Read(Stdin, strings.NewReader(data), limit.RuleFile)
		assert.ErrorContains(t, err, "standard input:"+line+": this is not UTF-8")
	}
}

func TestCheckJSON(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for text, want := range map[string]string{
		" \n":                     "f is empty",
		"{\n\"a\": 1,\n}":         "f:3: not valid JSON",
		"{\n\"a\": [":             "f:2: not valid JSON: unexpected end",
		nested(limit.Nesting + 1): "f:1: values are nested deeper",
	} {
		assert.ErrorContains(t, CheckJSON("f", []byte(text)), want)
	}
	assert.NoError(t, CheckJSON("f", []byte(nested(limit.Nesting))))
	assert.NoError(t, CheckJSON("f", []byte(`"\"`+nested(limit.Nesting+1)+`"`)), "brackets in a string are not nesting")
}
