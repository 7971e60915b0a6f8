package pschema_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/migrate"
)

func index(resources string) (*ruleset.Index, error) {
	set, err := migrate.Parse("rules.yaml", []byte("version: 1\nresources: "+resources))
	if err != nil {
		return nil, err
	}
	return ruleset.New(set)
}

func TestWiderPatternsComeFirst(t *testing.T) {
	rules, err := index(`{'a:s3/b:B': {rules: [drop: own], formerly: 'a:old:B'}, 'a:s3/*': {rules: [drop: module]},
  'a:*': {rules: [rename: {from: x, to: z, keep: true}]}}`)
	require.NoError(t, err)
	names := func(rules *ruleset.Index, token tokens.Type) (all []string) {
		for _, r := range rules.Lookup(token).Rules {
			all = append(all, r.Path.String())
		}
		return all
	}
	for token, want := range map[tokens.Type][]string{
		"a:s3/b:B": {"x", "module", "own"}, "a:old:B": {"x", "module", "own"}, "a:s3/c:C": {"x", "module"},
		"a:s3x/c:C": {"x"}, "ab:s3/b:B": nil,
	} {
		require.Equal(t, want, names(rules, token), token)
		require.Equal(t, want, names(rules.Only(token, nil), token), token)
	}
	require.True(t, rules.Keeps())
	rules.DropKeeps()
	for _, token := range []tokens.Type{"a:s3/b:B", "a:s3/c:C", "a:d:D"} {
		require.Equal(t, rule.KeepInput, rules.Lookup(token).Rules[0].Keep)
	}
}

func TestPatternsAgainstASchema(t *testing.T) {
	spec, err := pschema.Parse([]byte(`{"resources": {"a:m/b:B": {"properties": {"z": {"type": "string"}}},
		"a:m/c:C": {"properties": {"other": {"type": "string"}}}}, "provider": {}}`))
	require.NoError(t, err)
	for resources, want := range map[string]string{
		`{'a:n/*': {}}`:                    "no resource in the provider's schema matches a:n/*",
		`{'a:*': {rules: [wrap: typo]}}`:   "fits no type that matches a:*",
		`{'a:m*': {}}`:                     "not a type pattern",
		`{'*': {}}`:                        "not a type pattern",
		`{'a:*': {formerly: 'a:m/d:D'}}`:   "can have only rules",
		`{'a:m/b:B': {formerly: 'a:m:*'}}`: "not a type token",
		`{'a:*': {rules: [rename: {from: x, to: z}]}, 'a:m/b:B': {rules: [rename: {from: w, to: x}]}}`: "a later rule",
	} {
		rules, err := index(resources)
		if err == nil {
			err = pschema.Check(spec, rules)
		}
		require.ErrorContains(t, err, want)
	}
	rules, err := index(`{'a:*': {rules: [rename: {from: x, to: z, keep: true}]}, 'a:m/c:C': {rules: [drop: w]}}`)
	require.NoError(t, err)
	require.NoError(t, pschema.Check(spec, rules))
	pschema.AddKept(spec, rules)
	require.Contains(t, spec.Resources["a:m/b:B"].Properties, "x")
	require.NotContains(t, spec.Resources["a:m/c:C"].Properties, "x")
}
