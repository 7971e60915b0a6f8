package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// Node is a [Project] on Pulumi's Node SDK, whose entry point is index.ts or index.js. See [Stack.MustUseNode].
type Node Files

// Files adds the project's settings. Types are not checked, since that would take seconds in every run.
func (n Node) Files() (Files, error) {
	_, isTypeScript := n["index.ts"]
	return merged(Files{
		"Pulumi.yaml":   fmt.Sprintf("name: %s\nruntime: {name: nodejs, options: {typescript: %t}}\n", ProjectName, isTypeScript),
		"package.json":  fmt.Sprintf(`{"name": %q}`, ProjectName),
		"tsconfig.json": `{"compilerOptions": {"target": "es2020", "noCheck": true}}`,
	}, Files(n)), nil
}

const dynamicProviderHost = `#!/bin/sh
exec node "$(node --print 'require.resolve("@pulumi/pulumi/cmd/dynamic-provider")')" "$@"
`

// MustUseNode gives the stack and its later clones the SDK, a language host, and the host of dynamic providers. A test
// that calls it needs the build tag `node` and a name that starts with TestNode, so that only `make test-node` runs it.
func (s *Stack) MustUseNode(t testing.TB) {
	t.Helper()
	modules := filepath.Join(s.toolchain.Bin, "node", "node_modules")
	require.DirExists(t, modules, "run `make bin/node` first")
	// Node looks for modules in every folder above a program.
	if err := os.Symlink(modules, filepath.Join(s.toolchain.Dir, "node_modules")); !errors.Is(err, fs.ErrExist) {
		require.NoError(t, err)
	}

	language, err := s.toolchain.Build("./cmd/pulumi-language-nodejs")
	require.NoError(t, err)
	hosts := s.path("hosts")
	require.NoError(t, os.Mkdir(hosts, 0o700))
	require.NoError(t, os.Symlink(language, filepath.Join(hosts, filepath.Base(language))))
	require.NoError(t, writeExecutable(filepath.Join(hosts, "pulumi-resource-pulumi-nodejs"), dynamicProviderHost))
	s.Path = slices.Concat(s.Path, []string{hosts})
}
