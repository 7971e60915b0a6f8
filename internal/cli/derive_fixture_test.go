package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/cli/derive"
)

const thing = "acme:index:Thing"

type tree = map[string]any

// typeSpec reads `[]T`, `map/T`, a named type with a capital, or a scalar.
func typeSpec(text string) tree {
	if item, ok := strings.CutPrefix(text, "[]"); ok {
		return tree{"type": "array", "items": typeSpec(item)}
	}
	if item, ok := strings.CutPrefix(text, "map/"); ok {
		return tree{"type": "object", "additionalProperties": typeSpec(item)}
	}
	if text[0] <= 'Z' {
		return tree{"$ref": "#/types/acme:index:" + text}
	}
	return tree{"type": text}
}

// schemaText reads sections such as `both a:string b:[]T!; T c:integer; enum E x y`. The others are
// `in`, `out` and `config`. A last `!` marks a required property, and before that `^` a replacing one and `$` a secret.
func schemaText(text string) string {
	res, types, provider := tree{}, tree{}, tree{}
	for section := range strings.SplitSeq(text, ";") {
		words := strings.Fields(section)
		if words[0] == "enum" {
			var values []tree
			for _, v := range words[2:] {
				values = append(values, tree{"value": v})
			}
			types["acme:index:"+words[1]] = tree{"type": "string", "enum": values}
			continue
		}
		properties, required := tree{}, []string{}
		for _, word := range words[1:] {
			name, spec, _ := strings.Cut(word, ":")
			spec, needed := strings.CutSuffix(spec, "!")
			spec, replacing := strings.CutSuffix(spec, "^")
			spec, secret := strings.CutSuffix(spec, "$")
			property := typeSpec(spec)
			property["willReplaceOnChanges"], property["secret"] = replacing, secret
			if properties[name] = property; needed {
				required = append(required, name)
			}
		}
		switch words[0] {
		case "both":
			res = tree{
				"inputProperties": properties, "requiredInputs": required,
				"properties": properties, "required": required,
			}
		case "in":
			res["inputProperties"], res["requiredInputs"] = properties, required
		case "out":
			res["properties"], res["required"] = properties, required
		case "config":
			provider["inputProperties"] = properties
		default:
			types["acme:index:"+words[0]] = tree{"type": "object", "properties": properties, "required": required}
		}
	}
	return jsonText(tree{"name": "acme", "provider": provider, "resources": tree{thing: res}, "types": types})
}

func jsonText(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// schemaFile saves JSON, or what [schemaText] reads.
func schemaFile(t *testing.T, text string) string {
	t.Helper()
	if !strings.HasPrefix(text, "{") {
		text = schemaText(text)
	}
	path := filepath.Join(t.TempDir(), "schema.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func findingsIn(t *testing.T, output string) []derive.Finding {
	t.Helper()
	var c derive.Comparison
	require.NoError(t, json.Unmarshal([]byte(output), &c), output)
	return c.Findings
}

// derived returns the rule file and findings of two schemas, having checked that the file parses and
// handles exactly what is certain, and that neither schema differs from itself.
func derived(t *testing.T, old, now string) (string, []derive.Finding) {
	t.Helper()
	code, file, stderr := run("", "derive", old, now, "--since", "2.0.0")
	require.Zero(t, code, stderr)
	_, output, _ := run("", "derive", old, now, "--json")
	all, open := findingsIn(t, output), []derive.Finding{}
	for _, f := range all {
		if f.Verdict != derive.Certain {
			open = append(open, f)
		}
	}
	code, output, stderr = run(file, "derive", old, now, "--rules", "-", "--check", "--json")
	require.NotEmpty(t, output, "%s\n%s", stderr, file)
	require.ElementsMatch(t, open, findingsIn(t, output), file)
	require.NotRegexp(t, `(?m)^ *- \{?drop:`, file, "a drop runs before upgraders, so it is never active")
	runOnGeneratedStates(t, old, now, file)
	require.Equal(t, min(1, len(open)), code)
	for _, path := range []string{old, now} {
		code, output, _ = run("", "derive", path, path, "--check", "--json")
		require.Zero(t, code)
		require.Empty(t, findingsIn(t, output))
	}
	return file, all
}
