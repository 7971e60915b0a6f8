package cli

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func unpackedSchema(t *testing.T, name string) string {
	t.Helper()
	file, err := os.Open(filepath.Join("../../../shared/data/pairs", name+".json.gz"))
	if err != nil {
		t.Skipf("the real schemas are kept outside the repository, in ../shared/data: %v", err)
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	require.NoError(t, err)
	text, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	return schemaFile(t, strings.TrimSpace(string(text)))
}

// assertOutcomes takes each finding as its verdict and first rule, by the end of its token and its path.
func assertOutcomes(t *testing.T, old, now string, want map[string]string) {
	t.Helper()
	_, findings := derived(t, old, now)
	got := map[string]string{}
	for _, f := range findings {
		if key := f.Type[strings.LastIndex(f.Type, "/")+1:] + " " + f.Path; want[key] != "" && got[key] == "" {
			got[key] = strings.Join(append([]string{string(f.Verdict)}, f.Rules[:min(1, len(f.Rules))]...), " ")
		}
	}
	assert.Equal(t, want, got)
}

func TestDeriveRealUpgrades(t *testing.T) {
	for pair, want := range map[[2]string]map[string]string{
		{"github-5.26.0", "github-6.0.0"}: {
			"branchProtection:BranchProtection pushRestrictions": "decision",
			"branchProtection:BranchProtection blocksCreations":  "decision",
		},
		{"gitlab-5.0.2", "gitlab-6.0.0"}: {
			"projectMembership:ProjectMembership projectId": "guess rename: {from: projectId, to: project}",
			"groupLdapLink:GroupLdapLink groupId":           "guess rename: {from: groupId, to: group}",
		},
		{"tls-4.11.4", "tls-5.0.0"}: {"selfSignedCert:SelfSignedCert keyAlgorithm": "decision"},
		{"okta-3.23.0", "okta-4.0.0"}: {
			"oAuth:OAuth customClientId": "guess rename: {from: customClientId, to: clientId}",
		},
		{"auth0-2.24.3", "auth0-3.0.0"}: {"client:Client clientSecret": "decision"},
		{"azure-5.89.3.rebuilt", "azure-6.0.0.rebuilt"}: {
			"kubernetesClusterNodePool:KubernetesClusterNodePool enableAutoScaling": "guess " +
				"rename: {from: enableAutoScaling, to: autoScalingEnabled}",
			"account:Account ipRangeFilter": "guess rename: {from: ipRangeFilter, to: ipRangeFilters}",
		},
		{"cloudflare-5.49.1.rebuilt", "cloudflare-6.0.0.rebuilt"}: {
			"record:Record ":  "decision",
			"list:List items": "guess drop: items",
			"accessGroup:AccessGroup includes[*].oktas":                     "decision",
			"tunnelConfig:TunnelConfig config.originRequest.connectTimeout": "decision",
		},
		{"cloudflare-5.49.1.rebuilt", "cloudflare-6.17.0.rebuilt"}: {"record:Record ": "decision"},
	} {
		t.Run(pair[1], func(t *testing.T) {
			assertOutcomes(t, unpackedSchema(t, pair[0]), unpackedSchema(t, pair[1]), want)
		})
	}
}

// TestDeriveUpgradesLikeRealOnes has the kinds of change in [TestDeriveRealUpgrades], and runs in any clone.
func TestDeriveUpgradesLikeRealOnes(t *testing.T) {
	const entry = `"acme:index:Entry":{"properties":{"text":{"type":"string"}}}`
	const successor = `"acme:index:ZoneEntry":{"properties":{"content":{"type":"string"}}`
	for _, c := range []struct {
		why, old, new string
		want          map[string]string
	}{
		{
			"properties are folded into a new list of blocks",
			"both pushers:[]string blocksPushes:boolean",
			"both limits:[]Limit; Limit allowances:[]string blocksPushes:boolean",
			map[string]string{thing + " pushers": "decision", thing + " blocksPushes": "decision"},
		},
		{
			"a name loses a word",
			"both teamId:string!", "both team:string!",
			map[string]string{thing + " teamId": "guess rename: {from: teamId, to: team}"},
		},
		{
			"an input is replaced by what was an output",
			"in customKeyId:string; out customKeyId:string keyId:string", "in keyId:string; out keyId:string",
			map[string]string{thing + " customKeyId": "guess rename: {from: customKeyId, to: keyId}"},
		},
		{
			"a required output is removed",
			"out token:string$!", "out",
			map[string]string{thing + " token": "decision"},
		},
		{
			"a flag's words change order, and a string becomes a list",
			"both enableBackups:boolean allowedRange:string", "both backupsEnabled:boolean allowedRanges:[]string",
			map[string]string{
				thing + " enableBackups": "guess rename: {from: enableBackups, to: backupsEnabled}",
				thing + " allowedRange":  "guess rename: {from: allowedRange, to: allowedRanges}",
			},
		},
		{
			"a provider is generated anew",
			"both rows:[]string grants:[]Grant setup:Setup; Setup origin:Origin; Origin dialTimeout:string; " +
				"Grant emails:[]string groups:[]string logins:[]Login; Login id:string",
			"both grants:[]Grant setup:Setup; Setup origin:Origin; Origin dialTimeout:integer; " +
				"Grant email:Login group:Login login:Login; Login id:string",
			map[string]string{
				thing + " rows":                     "guess drop: rows",
				thing + " grants[*].logins":         "decision",
				thing + " setup.origin.dialTimeout": "decision",
			},
		},
		{
			"a type gives way to one that differed from it",
			resourcesText(entry + "," + successor + "}"),
			resourcesText(successor + `,"aliases":[{"type":"acme:index:Entry"}]}`),
			map[string]string{"acme:index:Entry ": "decision"},
		},
	} {
		t.Run(c.why, func(t *testing.T) { assertOutcomes(t, schemaFile(t, c.old), schemaFile(t, c.new), c.want) })
	}
}
