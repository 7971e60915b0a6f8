package node_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
	"github.com/stateshim/stateshim/internal/fix/node"
	"github.com/stateshim/stateshim/internal/fix/source"
)

func projectIn(dir string) source.Project {
	return source.Project{Project: &workspace.Project{}, File: "Pulumi.yaml", Files: &source.Files{Dir: dir}}
}

func TestUsesReadsTheInstalledSDKs(t *testing.T) {
	dir := fixtest.Write(t, map[string]string{
		"infra/package.json":                     `{"dependencies": {"plain": "1", "local": "file:sdks/local"}}`,
		"node_modules/plain/package.json":        `{"name": "plain", "version": "1.0.0"}`,
		"node_modules/@pulumi/acme/package.json": `{"name": "@pulumi/acme", "version": "v2.1.0", "pulumi": {"resource": true}}`,
		"infra/node_modules/local/package.json": `{"name": "local", "version": "9.0.0", "pulumi": {"resource": true,
			"name": "terraform-provider", "version": "1.0.0", "parameterization": {"name": "cloud", "version": "3.0.0", "value": "aGk="}}}`,
	})

	uses, err := node.Language{}.Uses(t.Context(), projectIn(dir+"/infra"))
	require.NoError(t, err)
	require.Len(t, uses, 2)
	assert.Equal(t, "acme 2.1.0", uses[0].Name+" "+uses[0].Version.String())
	assert.Equal(t, "terraform-provider 1.0.0", uses[1].Name+" "+uses[1].Version.String())
	assert.Equal(t, "cloud 3.0.0", uses[1].Parameterization.Name+" "+uses[1].Parameterization.Version.String())
	assert.Equal(t, "hi", string(uses[1].Parameterization.Value))
}

func TestUsesAsksForAMissingSDK(t *testing.T) {
	dir := fixtest.Write(t, map[string]string{"package.json": `{"dependencies": {"@pulumi/acme": "2"}}`})
	_, err := node.Language{}.Uses(t.Context(), projectIn(dir))
	assert.ErrorContains(t, err, "@pulumi/acme is not installed")
}
