package pschema

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/migrate"
)

func TestWithKeptPreservesFieldsFromNewerPulumis(t *testing.T) {
	set, err := migrate.Parse("rules.yaml", []byte(`
version: 1
resources:
  acme:index:Note:
    rules:
      - rename: {from: tag, to: label, keep: true}
`))
	require.NoError(t, err)
	rules, err := ruleset.New(set)
	require.NoError(t, err)

	kept, err := WithKept([]byte(`{"name": "acme", "future": 12345678901234567890, "resources": {
		"acme:index:Other": {"future": true},
		"acme:index:Note": {
			"future": [1], "requiredInputs": ["label"],
			"inputProperties": {"label": {"type": "string", "future": {}}}
		}
	}}`), rules)
	require.NoError(t, err)
	require.JSONEq(t, `{"name": "acme", "future": 12345678901234567890, "resources": {
		"acme:index:Other": {"future": true},
		"acme:index:Note": {
			"future": [1],
			"inputProperties": {
				"label": {"type": "string", "future": {}},
				"tag": {"type": "string", "deprecationMessage": "Use label instead."}
			}
		}
	}}`, string(kept))
	require.Contains(t, string(kept), "12345678901234567890")
}
