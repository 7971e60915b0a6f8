package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

func TestCheckJSON(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for text, want := range map[string]string{
		" \n":                     "f is empty",
		"{\n\"a\": 1,\n}":         "f:3: not valid JSON",
		"{\n\"a\": [":             "f:2: not valid JSON: unexpected end",
		"\n\"caf\xe9\"":           "f:2: this is not UTF-8",
		nested(limit.Nesting + 1): "f:1: values are nested deeper",
	} {
		assert.ErrorContains(t, CheckJSON("f", []byte(text)), want)
	}
	assert.NoError(t, CheckJSON("f", []byte(nested(limit.Nesting))))
	assert.NoError(t, CheckJSON("f", []byte(`"\"`+nested(limit.Nesting+1)+`"`)), "brackets in a string are not nesting")
}
