package migrate_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/value/testprops"
	m "github.com/stateshim/stateshim/migrate"
)

const thing tokens.Type = "acme:index/thing:Thing"

func parse(t *testing.T, file string) *ruleset.Index {
	t.Helper()
	set, err := m.Parse("rules.yaml", []byte(file))
	require.NoError(t, err)
	rules, err := ruleset.New(set)
	require.NoError(t, err)
	return rules
}

func thingRules(t *testing.T, list string) rule.Chain {
	t.Helper()
	return parse(t, "{version: 1, resources: {'"+string(thing)+"': {rules: ["+list+"]}}}").Lookup(thing).Rules
}

// Each case is the shape of a public bug report.
func TestReportedUpgrades(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		why, rules string
		// fresh is what the new provider would create, which the rules must leave alone.
		stored, want, fresh string
	}{
		{
			"an object becomes a renamed list", `rename: {from: verification, to: verifications}, wrap: verifications`,
			`{'verification':{'methods':[{'record':'r.test'}]}}`, `{'verifications':[{'methods':[{'record':'r.test'}]}]}`, `{'verifications':[{},{}]}`,
		},
		{"an object becomes a list", `wrap: throttle`, `{'throttle':{'burst':5000}}`, `{'throttle':[{'burst':5000}]}`, `{'throttle':[]}`},
		{
			"a list becomes an object", `rename: {from: subjects, to: subject}, unwrap: subject`,
			`{'subjects':[{'commonName':'a.test'}]}`, `{'subject':{'commonName':'a.test'}}`, `{'subject':{}}`,
		},
		{
			"a generated name is renamed", `rename: {from: name, to: dbName}`,
			`{'name':'appdb','__defaults':['name']}`, `{'dbName':'appdb','__defaults':['dbName']}`, `{'dbName':'other'}`,
		},
		{"an output is renamed", `rename: {from: applicationId, to: clientId}`, `{'applicationId':'c1'}`, `{'clientId':'c1'}`, `{'clientId':'c2'}`},
		{
			"values move into objects", `rename: {from: accountId, to: account.id}, {rename: {from: plan, to: plan.legacyId}, when: {is: {plan: string}}}`,
			`{'accountId':'a1','plan':'free'}`, `{'account':{'id':'a1'},'plan':{'legacyId':'free'}}`, `{'account':{'id':'a'},'plan':{'id':'p'}}`,
		},
		{
			"a number becomes a string", `convert: {path: retention.period, to: string}`,
			`{'retention':{'period':3600}}`, `{'retention':{'period':'3600'}}`, `{'retention':null}`,
		},
		{"an empty list is no object", `unwrap: corsHeaders`, `{'corsHeaders':[]}`, `{}`, `{'corsHeaders':{'maxAge':1}}`},
		{
			"a new field has a default", `default: {path: eraseSignature, value: false}`,
			`{'size':250}`, `{'size':250,'eraseSignature':false}`, `{'eraseSignature':true}`,
		},
		{
			"a new field copies one beside a secret", `default: {path: numeric, from: number}`,
			`{'number':true,'result':{'$secret':'p'}}`, `{'number':true,'numeric':true,'result':{'$secret':'p'}}`, `{'number':true,'numeric':false}`,
		},
		{
			"a map is added beside a delta", `default: {path: labels, value: {}}`,
			`{'name':'waf','__pulumi_raw_state_delta':{'obj':{}}}`,
			`{"name":"waf","labels":{},"__meta":"{\"schema_version\":\"0\"}"}`, `{'labels':{'a':'b'}}`,
		},
		{
			"upstream restarts its numbering", `{schemaVersion: 0, when: {schemaVersion: newer}}`,
			`{"__meta":"{\"schema_version\":\"3\"}"}`, `{"__meta":"{\"schema_version\":\"0\"}"}`, `{"__meta":"{\"schema_version\":\"1\"}"}`,
		},
		{
			"version 0 means another shape", `{schemaVersion: 1, when: {schemaVersion: 0, is: {rules: list}}}`,
			`{'rules':[]}`, `{"rules":[],"__meta":"{\"schema_version\":\"1\"}"}`, `{"rules":[],"__meta":"{\"schema_version\":\"1\"}"}`,
		},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			current := 1
			chain, ctx := thingRules(t, c.rules), rule.Context{Current: &current}
			got, err := chain.Apply(rule.Outputs, testprops.Parse(c.stored), ctx)
			require.NoError(t, err)
			requireProps(t, c.want, got.Properties)

			fresh, err := chain.Apply(rule.Outputs, testprops.Parse(c.fresh), ctx)
			require.NoError(t, err)
			require.Empty(t, fresh.Changes)
		})
	}
}

func TestARefreshRuleAsksOnlyForOldState(t *testing.T) {
	t.Parallel()
	chain := thingRules(t, `{refresh: true, when: {is: {zoneId: number}}}`)
	for state, asks := range map[string]bool{`{'zoneId':1234567890123456800}`: true, `{'zoneId':'1234567890123456789'}`: false} {
		got, err := chain.Apply(rule.Outputs, testprops.Parse(state), rule.Context{})
		require.NoError(t, err)
		require.Equal(t, asks, got.Refresh != nil, state)
	}
}

func TestAFormerTypeGetsTheRulesOfTheNewOne(t *testing.T) {
	t.Parallel()
	entry := parse(t, `{version: 1, resources: {'a:b:DnsRecord': {formerly: 'a:b:Record', rules: [rename: {from: value, to: content}]}}}`).Lookup("a:b:Record")
	require.Equal(t, tokens.Type("a:b:DnsRecord"), entry.Type)
	got, err := entry.Rules.Apply(rule.Inputs, testprops.Parse(`{'value':'192.0.2.1'}`), rule.Context{})
	require.NoError(t, err)
	requireProps(t, `{'content':'192.0.2.1'}`, got.Properties)
}

func TestConfigRulesEnterJSONStrings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ why, rules, stored, want string }{
		{
			"keys change outside and inside", `rename: {from: assume_role, to: assumeRole}, rename: {from: assumeRole.role_arn, to: assumeRole.roleArn}`,
			`{"assume_role":{"$secret":"{\"role_arn\":\"x\",\"n\":12345678901234567890}"}}`,
			`{"assumeRole":{"$secret":"{\"n\":12345678901234567890,\"roleArn\":\"x\"}"}}`,
		},
		{"the list goes inside the string", `wrap: role`, `{"role":"{\"a\":1}"}`, `{"role":"[{\"a\":1}]"}`},
		{"an element comes out encoded", `unwrap: role`, `{"role":"[{\"a\":1}]"}`, `{"role":"{\"a\":1}"}`},
		{"a string that is only looked at keeps its text", `drop: a.x, drop: b`, `{"a":"{ \"y\": 1 }","b":1}`, `{"a":"{ \"y\": 1 }"}`},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			got, err := parse(t, "{version: 1, config: ["+c.rules+"]}").Config.ApplyConfig(testprops.Parse(c.stored))
			require.NoError(t, err)
			requireProps(t, c.want, got.Properties)
		})
	}
}

func TestTwoValuesWarnOnlyIfTheyDifferInTheEnd(t *testing.T) {
	t.Parallel()
	chain := thingRules(t, `rename: {from: a, to: as}, wrap: as`)
	for state, warnings := range map[string][]string{`{'a':1,'as':[1]}`: nil, `{'a':1,'as':[2]}`: {"a and as differ, and as wins"}} {
		got, err := chain.Apply(rule.Outputs, testprops.Parse(state), rule.Context{})
		require.NoError(t, err)
		require.Equal(t, warnings, got.Warnings, state)
	}
}
