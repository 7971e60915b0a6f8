package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMigrateWithAPatternStopsAtUntil(t *testing.T) {
	const stack = `{"version": 3, "deployment": {"resources": [
{"urn": "urn:pulumi:s::p::pulumi:providers:a::p", "type": "pulumi:providers:a", "custom": true, "id": "1", "inputs": {"version": "3.0.0"}},
{"urn": "urn:pulumi:s::p::a:m:Component::c", "type": "a:m:Component", "outputs": {"x": 1}},
{"urn": "urn:pulumi:s::p::a:m:B::b", "type": "a:m:B", "custom": true, "outputs": {"x": 1},
 "provider": "urn:pulumi:s::p::pulumi:providers:a::p::1"}]}}`
	for until, want := range map[string]string{
		"4.0.0": "1 changed", "3.0.0": "do not cover", "2.0.0": "must be above", "soon": "not a version",
	} {
		path := filepath.Join(t.TempDir(), "rules.yaml")
		rules := "version: 1\nprovider: {name: a, since: 2.0.0, until: " + until + "}\nresources: {'a:*': {rules: [drop: x]}}"
		require.NoError(t, os.WriteFile(path, []byte(rules), 0o600))
		_, _, report := run(stack, "migrate", "--rules", path, "--in", "-", "--out", "-")
		assert.Contains(t, report, want)
	}
}
