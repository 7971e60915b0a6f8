package real

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
)

// fix raises only the version. `stateshim fix` must then write the stage's program, but for what it says it leaves.
func (w *world) fix(next stage) {
	t := w.t
	read := func() (program object) {
		text, err := os.ReadFile(w.stack.path("project", "Pulumi.yaml"))
		require.NoError(t, err)
		require.NoError(t, yaml.Unmarshal(text, &program))
		return program
	}
	w.stack.become(w.project.at(next))
	want := read()
	w.stack.become(w.project.at(stage{Version: next.Version}))

	var stderr strings.Builder
	cmd := w.stack.stateshim("fix", "--json")
	cmd.Stderr = &stderr
	text, _ := cmd.Output() // the report says what is left
	var report struct{ Left []struct{ What string } }
	require.NoError(t, json.Unmarshal(text, &report), stderr.String())
	t.Logf("%s", text)

	assert.Len(t, report.Left, len(next.Left))
	for _, words := range next.Left {
		assert.Contains(t, string(text), words)
	}
	got := read()
	for _, name := range slices.Concat(slices.Collect(maps.Keys(next.Left)), next.Chosen) {
		delete(want["resources"].(object), name)
		delete(got["resources"].(object), name)
	}

	assert.Equal(t, want, got)
}
