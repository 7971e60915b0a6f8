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

func TestDeriveRealUpgrades(t *testing.T) {
	// Each finding is given as its verdict and first rule, by the end of its token and its path.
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
			_, findings := derived(t, unpackedSchema(t, pair[0]), unpackedSchema(t, pair[1]))
			got := map[string]string{}
			for _, f := range findings {
				if key := f.Type[strings.LastIndex(f.Type, "/")+1:] + " " + f.Path; want[key] != "" && got[key] == "" {
					got[key] = strings.Join(append([]string{string(f.Verdict)}, f.Rules[:min(1, len(f.Rules))]...), " ")
				}
			}
			assert.Equal(t, want, got)
		})
	}
}
