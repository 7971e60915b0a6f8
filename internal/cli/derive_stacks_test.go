package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stackText is an export, from pairs of a type and the JSON of both its inputs and its outputs.
func stackText(pairs ...string) string {
	var resources []string
	for i := 0; i < len(pairs); i += 2 {
		resources = append(resources, fmt.Sprintf(
			`{"urn":"urn:pulumi:dev::p::%s::r%d","custom":true,"type":%[1]q,"inputs":%[3]s,"outputs":%[3]s}`,
			pairs[i], i, pairs[i+1]))
	}
	return `{"version":3,"deployment":{"resources":[` + strings.Join(resources, ",") + `]}}`
}

func TestDeriveCountsWhatStacksHold(t *testing.T) {
	old := schemaFile(t, "both a:string b:[]T c:string d:string; T x:string; config e:T")
	now := schemaFile(t, "both a:number b:[]T c:number d:string!; T x:number; config e:T")
	const secret = `{"4dabf18193072939515e22adb298388d":"1b47061264138c4ac30d75fd1eb44270","ciphertext":"v1:x"}`
	dev := schemaFile(t, stackText(thing, `{"a":"1","b":[{},{"x":"1"}],"d":"x"}`, "acme:index:Other", `{"c":"1"}`))
	prod := schemaFile(t, stackText(
		thing, `{"a":"1","b":[],"c":null}`,
		thing, `{"a":"1","b":`+secret+`,"d":"x"}`,
		"pulumi:providers:acme", `{"e":"{\"x\":\"1\"}"}`))
	for _, flags := range [][]string{{"--in", dev, prod}, {"--in", dev, "--in", prod}} {
		code, output, stderr := run("", append([]string{"derive", old, now, "--json"}, flags...)...)
		require.Zero(t, code, stderr)
		counts := map[string]int{}
		for _, f := range findingsIn(t, output) {
			counts[f.Path] = f.Resources
		}
		assert.Equal(t, map[string]int{"a": 3, "b[*].x": 2, "d": 1, "e.x": 1}, counts)
	}
	_, file, _ := run("", "derive", old, now, "--in", dev, prod)
	assert.Contains(t, file, "(3 resources)")
}

func TestDerivePutsTheWorstFirst(t *testing.T) {
	old := schemaFile(t, "in b:string; out a:string b:string")
	now := schemaFile(t, "in b:number c:string^; out a:string$ b:number x:string! y:string!")
	file, findings := derived(t, old, now)
	var order []string
	for _, f := range findings {
		order = append(order, f.Path+" "+string(f.Impact))
	}
	assert.Equal(t, []string{"c replace", "b fail", "a minor", "x newOutput", "y newOutput"}, order)
	_, page, _ := run("", "derive", old, now, "--markdown")
	for _, text := range []string{file, page} {
		assert.True(t, strings.HasSuffix(text, "Thing.x, Thing.y\n"), text)
		assert.NotContains(t, text, "new required output")
	}
}

func TestDeriveNeedsPulumiOnlyForAPlugin(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for source, says := range map[string]string{
		"acme@1.0.0": "not on PATH", "acme@1.0.0.json": "open acme@1.0.0.json",
	} {
		code, _, stderr := run("", "derive", source, schemaFile(t, "both"))
		assert.Equal(t, 1, code)
		assert.Contains(t, stderr, says)
	}
}

// evidenceIn gives the words on each property that some stored resources hold.
func evidenceIn(t *testing.T, old, now string, pairs ...string) map[string]string {
	t.Helper()
	code, output, stderr := run(stackText(pairs...), "derive", schemaFile(t, old), schemaFile(t, now), "--json", "--in", "-")
	require.Zero(t, code, stderr)
	words := map[string]string{}
	for _, f := range findingsIn(t, output) {
		words[f.Path] = f.Evidence
	}
	return words
}

func TestDeriveSaysPlainTextOnlyWhereTheExportHasIt(t *testing.T) {
	const old, now = "both a:string b:string c:string d:[]string", "both a:string$ b:string$ c:string$ d:[]string$"
	const mark = `{"4dabf18193072939515e22adb298388d":"1b47061264138c4ac30d75fd1eb44270",`
	const encrypted, shown = mark + `"ciphertext":"v1:x"}`, mark + `"plaintext":"\"x\""}`
	assert.Equal(t, map[string]string{"a": "these stacks hold it in plain text"},
		evidenceIn(t, old, now, thing, `{"a":"x","b":`+encrypted+`,"c":`+shown+`,"d":[`+encrypted+`]}`))
	file, _ := derived(t, schemaFile(t, old), schemaFile(t, now))
	assert.NotContains(t, file, "plain text")
}

func TestDeriveLooksIntoStoredConfig(t *testing.T) {
	words := evidenceIn(t, "both; config endpoints:[]T; T a:string b:string c:string d:string", "both; config endpoints:[]T; T d:string",
		"pulumi:providers:acme", `{"endpoints":"[{\"a\":\"here\",\"b\":\"\",\"d\":\"there\"}]"}`)
	assert.Len(t, words, 1)
	assert.Contains(t, words, "endpoints[*].a")
}

func TestDeriveNamesAnHeir(t *testing.T) {
	const stays = " dbName:string optionName:string identifier:string"
	for _, c := range []struct {
		reason, old, now, says string
		stored                 []string
	}{
		{"the value is in both", "both name:string" + stays, "both" + stays, "the same value in dbName,",
			[]string{thing, `{"name":"shop","dbName":"shop","identifier":"shop","optionName":"x"}`}},
		{"one resource has two values", "both name:string" + stays, "both" + stays, "may have gone into",
			[]string{thing, `{"name":"a","dbName":"b"}`, thing, `{"name":"shop","dbName":"shop"}`}},
		{"many properties are new", "both name:string", "both a:string b:string c:string d:string" + stays, "into dbName, optionName;",
			[]string{thing, `{"name":"shop"}`}},
	} {
		assert.Contains(t, evidenceIn(t, c.old, c.now, c.stored...)["name"], c.says, c.reason)
	}
}

func TestDeriveTakesEveryPathFromCwd(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"old.json": schemaText("both a:string"), "acme@2.0.0": schemaText("both a:number"),
		"dev.json": stackText(thing, `{"a":"1"}`), "prod.json": stackText(thing, `{"a":"2"}`),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	code, file, stderr := run("", "derive", "-C", dir, "old.json", "acme@2.0.0", "--in", "dev.json", "prod.json")
	require.Zero(t, code, stderr)
	assert.Contains(t, file, "(2 resources)")
}
