package provider_test

import (
	"encoding/json"
	"testing"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/provider"
)

func domainSchema(t *testing.T) *pschema.PackageSpec {
	t.Helper()
	const properties = `{"checks": {"type": "array", "items": {"$ref": "#/types/a:index%2Fcheck:Check"}}, "name": {"type": "string"}}`
	var spec pschema.PackageSpec
	require.NoError(t, json.Unmarshal([]byte(`{
		"name": "a",
		"types": {"a:index/check:Check": {"type": "object", "properties": {"period": {"type": "string"}}}},
		"resources": {"a:index:Domain": {
			"properties": `+properties+`, "required": ["checks"], "inputProperties": `+properties+`, "requiredInputs": ["checks", "name"]
		}}}`), &spec))
	return &spec
}

func ruleFile(token, rules string) provider.Option {
	return provider.WithRuleFile([]byte("version: 1\nresources:\n  " + token + ":\n    rules: [" + rules + "]"))
}

func TestPostProcessSchemaAddsTheOldShape(t *testing.T) {
	t.Parallel()
	spec := domainSchema(t)
	rules := ruleFile("a:index:Domain", `rename: {from: check, to: checks, keep: true}, wrap: checks,
      rename: {from: 'checks[*].seconds', to: 'checks[*].period'}, convert: {path: 'checks[*].period', to: string}`)
	require.NoError(t, provider.PostProcessSchema(spec, rules))

	domain := spec.Resources["a:index:Domain"]
	old := pschema.PropertySpec{TypeSpec: pschema.TypeSpec{Ref: "#/types/a:index/check:CheckLegacy"}, DeprecationMessage: "Use checks instead."}
	require.Equal(t, old, domain.Properties["check"])
	require.Equal(t, old, domain.InputProperties["check"])
	require.Equal(t, []string{"checks", "check"}, domain.Required)
	require.Equal(t, []string{"name"}, domain.RequiredInputs, "an old program sets only the old name")
	require.Equal(t, map[string]pschema.PropertySpec{"seconds": {TypeSpec: pschema.TypeSpec{Type: "number"}}}, spec.Types["a:index/check:CheckLegacy"].Properties)
	require.Equal(t, domainSchema(t).Types["a:index/check:Check"], spec.Types["a:index/check:Check"])

	once, err := json.Marshal(spec)
	require.NoError(t, err)
	require.NoError(t, provider.PostProcessSchema(spec, rules))
	twice, err := json.Marshal(spec)
	require.NoError(t, err)
	require.JSONEq(t, string(once), string(twice), "the served schema is post-processed again")
}

func TestPostProcessSchemaRefusesWhatTheSchemaLacks(t *testing.T) {
	t.Parallel()
	for want, rules := range map[string]provider.Option{
		`rule file:3: the provider's schema has no resource a:index:Domian; did you mean "a:index:Domain"?`: ruleFile("a:index:Domian", ""),
		`it has no naem; did you mean "name"?`:     ruleFile("a:index:Domain", "rename: {from: title, to: naem}"),
		"checks is a list; write checks[*].period": ruleFile("a:index:Domain", "convert: {path: checks.period, to: string}"),
	} {
		require.ErrorContains(t, provider.PostProcessSchema(domainSchema(t), rules), want)
	}
	stepByStep := ruleFile("a:index:Domain", "convert: {path: check.period, to: string}, rename: {from: check, to: checks}, wrap: checks")
	require.NoError(t, provider.PostProcessSchema(domainSchema(t), stepByStep), "only where a value ends up counts")
}
