package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
)

const rulesFile, stackFile = "testdata/rules.yaml", "testdata/stack.json"

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func migrated(t *testing.T, stack string) (state, report string) {
	t.Helper()
	code, state, report := run(stack, "migrate", "--rules", rulesFile, "--in", "-", "--out", "-")
	require.Equal(t, 0, code, report)
	return state, report
}

func TestMigrateAppliesRulesAndKeepsTheRest(t *testing.T) {
	stack := read(t, stackFile)
	state, report := migrated(t, stack)
	was := func(path string) string { return gjson.Get(stack, "deployment.resources."+path).Raw }
	for path, want := range map[string]string{
		"0.inputs.assumeRoles":          `"[{\"arn\":\"a\"}]"`,
		"0.outputs.assumeRole":          "",
		"1":                             was("1"),
		"2.inputs.verification":         was("2.inputs.verification"),
		"2.outputs.verification":        was("2.outputs.verification"),
		"2.outputs.verifications.0.txt": `"<a&b>"`,
		"2.outputs.serial":              "12345678901234567890123",
		"2.outputs.passphrase":          was("2.outputs.password"),
		"2.outputs.apiToken":            was("2.outputs.token"),
		"3.type":                        was("3.type"),
		"3.id":                          `"records/www"`,
		"3.outputs.ttl":                 "60",
	} {
		assert.Equal(t, want, gjson.Get(state, "deployment.resources."+path).Raw, path)
	}
	for _, says := range []string{"wrap verifications", "3 changed, 1 unchanged", "alias", "Upstream upgraders", "only for the new provider"} {
		assert.Contains(t, report, says)
	}
	assert.NotContains(t, report, "hunter2")

	again, report := migrated(t, state)
	assert.Equal(t, state, again)
	assert.Contains(t, report, "0 changed, 4 unchanged")
}

func TestMigrateLeavesCiphertextAloneAndGoesOn(t *testing.T) {
	rules := strings.Replace(read(t, rulesFile), "rename: {from: password, to: passphrase}", "split: {path: password, separator: ','}", 1)
	out := filepath.Join(t.TempDir(), "out.json")
	code, report, stderr := run(rules, "migrate", "--rules", "-", "--in", stackFile, "--out", out, "--json")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "1 of 4 resources cannot be migrated")
	assert.JSONEq(t, `["changed","failed","changed"]`, gjson.Get(report, "resources.#.status").Raw)
	assert.Contains(t, gjson.Get(report, "resources.1.error").Str, "--show-secrets")
	const web = "deployment.resources.2"
	assert.Equal(t, gjson.Get(read(t, stackFile), web).Raw, gjson.Get(read(t, out), web).Raw)
}

func TestMigrateInPlaceIsPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stack.json")
	require.NoError(t, os.WriteFile(path, []byte(read(t, stackFile)), 0o644))
	code, _, stderr := run("", "migrate", "--rules", rulesFile, "--in", path, "--out", path)
	require.Equal(t, 0, code, stderr)
	want, _ := migrated(t, read(t, stackFile))
	assert.Equal(t, want, read(t, path))
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestMigrateReadsWhatWindowsSaves(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	stack := read(t, stackFile)
	want, _ := migrated(t, stack)
	redirected, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(stack))
	require.NoError(t, err)
	for _, saved := range []string{crlf(stack), "\ufeff" + crlf(stack), redirected} {
		state, _ := migrated(t, saved)
		assert.Equal(t, crlf(want), state)
	}
}

func TestConfigRulesNeedAProvider(t *testing.T) {
	code, _, stderr := run("version: 1\nconfig: [{wrap: a}]\n", "migrate", "--rules", "-", "--in", stackFile)
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "provider: {name: NAME}")
}
