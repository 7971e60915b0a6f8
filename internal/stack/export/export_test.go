package export

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	first  = `{"urn":"a", "type":"t","x":1.0,"inputs":{ "b" : [1, "\u00e9"], "a":{}}}`
	second = `{"type":"t","urn":"b","dependencies":[ "a" ,"\u0063" ]}`
	sample = ` {"version":3,"deployment":{"pending_operations":[{"resource":` + second + `}],"resources":[` + first + ",\n" + second + "]}}\n"
)

func text(t *testing.T, e *Export) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, e.Write(&out))
	return out.String()
}

func TestEditsTouchNothingElse(t *testing.T) {
	e, err := Parse("f", []byte(sample))
	require.NoError(t, err)
	before, err := e.Pending[0].Fields()
	require.NoError(t, err)
	after := maps.Clone(before)
	after["urn"], after["dependencies"] = resource.NewProperty("<b>"), resource.NewPropertyValue([]any{"z", "c"})
	require.NoError(t, e.Pending[0].Update(before, after))
	slices.Reverse(e.Resources)

	want := strings.Replace(sample, first+",\n"+second, second+",\n"+first, 1)
	want = strings.Replace(want, second, `{"type":"t","urn":"<b>","dependencies":[ "z" ,"\u0063" ]}`, 1)
	assert.Equal(t, want, text(t, e))
	assert.Equal(t, resource.URN("<b>"), e.Pending[0].URN())
}

func TestParseNamesTheCause(t *testing.T) {
	for given, want := range map[string]string{
		`[]`:                            "not a stack export",
		`{"version":3}`:                 `no "deployment"`,
		`{"version":3,"checkpoint":{}}`: "checkpoint file",
		`{"version":2,"deployment":{}}`: "version 2 is too old",
		`{"version":5,"deployment":{}}`: "version 5 is newer",
		`{"version":3,"deployment":{"resources":{}}}`:                "not a list",
		`{"version":3,"deployment":{"resources":[{"urn":"a"}]}}`:     `resources[0]: the resource has no "type"`,
		`{"version":3,"deployment":{"resources":[],"resources":[]}}`: "appears twice",
	} {
		_, err := Parse("f", []byte(given))
		assert.ErrorContains(t, err, want, given)
	}
}

// What is accepted is written back exactly, and an edit reads back as it was made.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add(strings.ReplaceAll(sample, "{", "{\r\n\t"))
	f.Fuzz(func(t *testing.T, given string) {
		e, err := Parse("f", []byte(given))
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "f"), err)
			return
		}
		require.Equal(t, given, text(t, e))
		for i, r := range e.Resources {
			before, err := r.Fields()
			if err != nil {
				continue
			}
			after := maps.Clone(before)
			after["inputs"] = resource.NewPropertyValue(map[string]any{"b": []any{2, "é"}, "moved": before["x"]})
			delete(after, "x")
			require.NoError(t, r.Update(before, after))
			again, err := Parse("f", []byte(text(t, e)))
			require.NoError(t, err)
			got, err := again.Resources[i].Fields()
			require.NoError(t, err)
			require.Equal(t, after, got)
		}
	})
}

func TestResourcesMayBeRemoved(t *testing.T) {
	entry := func(name string) string { return `{"urn":"` + name + `","type":"t"}` }
	text := func(entries ...string) string {
		return `{"version":3,"deployment":{"resources":[` + strings.Join(entries, ", ") + `],"metadata":{}}}`
	}
	state, err := Parse("state", []byte(text(entry("a"), entry("b"), entry("c"))))
	require.NoError(t, err)
	state.Resources = state.Resources[2:]
	var written strings.Builder
	require.NoError(t, state.Write(&written))
	require.Equal(t, text(entry("c")), written.String())
}
