package yamlfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAliasesAreBoundedWhateverTheFilesSize(t *testing.T) {
	nested := "- &a0 [x]\n"
	for i := range 24 {
		nested += fmt.Sprintf("- &a%d [*a%d, *a%[2]d]\n", i+1, i)
	}
	comments := strings.Repeat("#"+strings.Repeat(" ", 1022)+"\n", 15<<10)
	for _, c := range []struct{ why, text, says string }{
		{"comments buy no room", nested + comments, "aliases expand to too much"},
		{"text counts", "- &a " + strings.Repeat("x", 1<<20) + strings.Repeat("\n- *a", 100), "expand to too much"},
		{"a wide cycle", "&a [" + strings.Repeat("*a, ", 1000) + "]", "inside its own anchor"},
	} {
		_, _, err := Open("rules.yaml", []byte(c.text))
		require.ErrorContains(t, err, c.says, c.why)
		require.Regexp(t, `^rules.yaml:\d+: `, err.Error())
	}

	shared := "- &a [" + strings.Repeat("{drop: x}, ", 300) + "]" + strings.Repeat("\n- *a", 1000)
	_, root, err := Open("rules.yaml", []byte(shared))
	require.NoError(t, err, "a thousand types may share a long list of rules")
	require.Len(t, root.List()[1000].List(), 300)
}
