package migrate_test

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/textfile/limit"
	"github.com/stateshim/stateshim/internal/value/testprops"
	m "github.com/stateshim/stateshim/migrate"
)

// file puts rules, which start on line 5, into a rule file.
func file(rules string) string {
	return "version: 1\nresources:\n  " + string(thing) + ":\n    rules:\n      " + strings.ReplaceAll(rules, "\n", "\n      ") + "\n"
}

func fitsJSONSchema(t *testing.T, text string) error {
	t.Helper()
	schema, err := jsonschema.Compile("../schemas/rules.schema.json")
	require.NoError(t, err)
	var tree any
	require.NoError(t, yaml.Unmarshal([]byte(text), &tree))
	return schema.Validate(tree)
}

func TestMistakesInAFile(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text, want string
		// inEditor means that the JSON Schema shows it too.
		inEditor bool
	}{
		{file("- drop: a\n- renam: {from: a, to: b}"), `rules.yaml:6: unknown key "renam"; did you mean "rename"?`, true},
		{file("- rename: {form: a, to: b}"), `rules.yaml:5: unknown key "form"; did you mean "from"?`, true},
		{file("- rename: {from: a}"), `rules.yaml:5: "to" is missing`, true},
		{file("- rename: {from: a, to: b}\n  keep: true"), `rules.yaml:6: "keep" belongs inside the rule`, true},
		{file("- rename: {from: a, to: b}\n  wrap: b"), "rules.yaml:5: this item has rename and wrap; start each", true},
		{file("- drop: a\n- when: {has: a}"), "rules.yaml:6: this item has no rule", true},
		{file("- refresh: true"), "rules.yaml:5: refresh: refresh would also apply to current state; add a `when`", true},
		{file("- drop: a\n  when: {is: {a: array}}"), `rules.yaml:5: drop: "array" is not a type`, true},
		{file("- wrap: a["), `rules.yaml:5: wrap: bad path "a[": missing closing bracket`, false},
		{file("- wrap:"), `rules.yaml:5: wrap: bad path ""`, true},
		{file("- rewrite: {path: a, match: '(', to: b}"), `rules.yaml:5: rewrite: bad pattern "("`, false},
		{file("- rename: {from: 'a[*].x', to: y}"), "rules.yaml:5: rename: the wildcards of a[*].x and y do not pair", false},
		{file("- default: {path: a, value: 0755}"), "rules.yaml:5: 0755 is not a plain decimal", false},
		{"version: 2\nlater: true", "rules.yaml:1: the file has version 2, and this stateshim reads up to version 1; upgrade", true},
		{"resources: {}", "start it with `version: 1`", true},
		{"version: 1\nresources:\n  Zone: {}", `rules.yaml:3: "Zone" is not a type token`, true},
		{"version: 1\nprovider: {name: a, since: soon}", `rules.yaml:2: "soon" is not a version`, false},
		{"version: 1\nconfig:\n- default: {path: a, value: 1}", "rules.yaml:3: default: provider config has no outputs", false},
		{"version: 1\nconfig: []\nconfig: []", `rules.yaml:3: "config" is already on line 2`, false},
		{"version: 1\nconfig:\n\t- drop: a", "rules.yaml:3: not valid YAML", false},
		{"version: 1\n---\nversion: 1", "a second YAML document", false},
		{"# nothing", "rules.yaml is empty", false},
		{"version: 1 # caf\xe9 au lait", "save the file as UTF-8", false},
	} {
		_, err := m.Parse("rules.yaml", []byte(c.text))
		require.ErrorContains(t, err, c.want)
		if c.inEditor {
			require.Error(t, fitsJSONSchema(t, c.text), c.text)
		}
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	laughs := "[&a0 [x]"
	for i := range 30 {
		laughs += fmt.Sprintf(", &a%d [*a%d, *a%[2]d]", i+1, i)
	}
	constant := func(v string) string { return file("- default: {path: a, value: " + v + "}") }
	for _, c := range [][2]string{
		{strings.Repeat("#", limit.RuleFile+1), "larger than the limit of 16 MiB"},
		{constant(strings.Repeat("[", 1001) + strings.Repeat("]", 1001)), "deeper than the limit of 1000"},
		{constant(strings.Repeat("[", 100_000)), "deeper than the limit of 1000"},
		{constant("&a [*a]"), "deeper than the limit of 1000"},
		{constant(laughs + "]"), "aliases expand to too much"},
	} {
		_, err := m.Parse("rules.yaml", []byte(c[0]))
		require.ErrorContains(t, err, c[1])
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	clean := file("- default: {path: a, value: 'é'}\n- default:\n    path: b\n    value: |\n      x\n      y")
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	powerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	asJSON := "{\n\t\"version\": 1,\n\t\"resources\": {\"" + string(thing) + "\": {\"rules\": [\n" +
		"\t\t{\"default\": {\"path\": \"a\", \"value\": \"\\u00e9\"}},\n\t\t{\"default\": {\"path\": \"b\", \"value\": \"x\\ny\\n\"}}]}}\n}"
	for _, saved := range []string{clean, windows, "\ufeff" + clean, powerShell, "---\n" + clean + "---\n", asJSON} {
		set, err := m.Parse("rules.yaml", []byte(saved))
		require.NoError(t, err)
		got, err := set.Resources[thing].Apply(m.State{Outputs: testprops.Parse(`{}`)})
		require.NoError(t, err)
		requireProps(t, `{"a":"é","b":"x\ny\n"}`, got.Outputs)
	}
}

func referenceExamples(t testing.TB) []string {
	page, err := os.ReadFile("../docs/rules.md")
	require.NoError(t, err)
	var examples []string
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1) {
		if bytes.HasPrefix(block[1], []byte("version:")) {
			examples = append(examples, string(block[1]))
		} else {
			examples = append(examples, file(string(block[1])))
		}
	}
	return examples
}

func TestTheReferencePage(t *testing.T) {
	t.Parallel()
	beforeAndAfter := regexp.MustCompile(`(?s)# before: ([^\n]*).*# after: ([^\n]*)`)
	ran := 0
	for _, example := range referenceExamples(t) {
		set, err := m.Parse("rules.md", []byte(example))
		require.NoError(t, err)
		require.NoError(t, fitsJSONSchema(t, example))
		if states := beforeAndAfter.FindStringSubmatch(example); states != nil {
			got, err := set.Resources[thing].Apply(m.State{Outputs: testprops.Parse(states[1])})
			require.NoError(t, err)
			requireProps(t, states[2], got.Outputs)
			ran++
		}
	}
	require.GreaterOrEqual(t, ran, 8)
}

// A file is refused by name, or its rules run without a panic and without changing their input.
func FuzzParse(f *testing.F) {
	for _, example := range referenceExamples(f) {
		f.Add([]byte(example))
	}
	const state = `{'id':'/a/b','plan':'x','rules':[{'ip':{'$secret':'s'}},null],'subject':[{}],'zones':'$unknown','__pulumi_raw_state_delta':{'obj':{}}}`
	f.Fuzz(func(t *testing.T, data []byte) {
		set, err := m.Parse("rules.yaml", data)
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "rules.yaml"), err.Error())
			return
		}
		for _, r := range set.Resources {
			stored := testprops.Parse(state)
			_, _ = r.Apply(m.State{ID: "/a/b", Inputs: stored, Outputs: stored})
			requireProps(t, state, stored)
		}
	})
}
