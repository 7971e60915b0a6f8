//go:build node

package node_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/node"
)

func TestNodeFallsBackOnPulumisTypeScript(t *testing.T) {
	t.Parallel()
	before, after, _ := readWays(t)
	dir := newProject(t, before)
	require.NoError(t, os.Remove(filepath.Join(dir, "node_modules", "typescript")))

	edited := acme(t).Fix(t, node.Language{}, dir).Edited
	for name, text := range before {
		if text != after[name] {
			assert.Equal(t, after[name], edited[name], name)
		}
	}
}

func TestNodeNeedsACompilerThatItCanCall(t *testing.T) {
	t.Parallel()
	dir := newProject(t, map[string]string{"node_modules/typescript/package.json": `{"version": "7.0.2"}`})
	_, _, err := node.Language{}.Read(t.Context(), projectIn(dir), []string{"acme"})
	require.ErrorContains(t, err, "TypeScript 7.0.2 has no compiler API")

	require.NoError(t, os.RemoveAll(filepath.Join(dir, "node_modules", "typescript")))
	require.NoError(t, os.Remove(filepath.Join(dir, "node_modules", "@pulumi", "pulumi")))
	_, _, err = node.Language{}.Read(t.Context(), projectIn(dir), []string{"acme"})
	require.ErrorContains(t, err, "The project has no TypeScript")
}

func TestNodeListsAFileThatItCannotParse(t *testing.T) {
	t.Parallel()
	dir := newProject(t, map[string]string{"index.ts": `import * as acme from "@pulumi/acme";
new acme.sql.Database("a", { name: "x" });
const = ;`})

	outcome := acme(t).Fix(t, node.Language{}, dir)
	assert.Empty(t, outcome.Edited)
	assert.ElementsMatch(t, []string{"index.ts:2", "index.ts:3"}, outcome.Left)
}
