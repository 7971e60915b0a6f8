package yaml_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
	"github.com/stateshim/stateshim/internal/fix/source"
	"github.com/stateshim/stateshim/internal/fix/yaml"
)

func uses(t *testing.T, files map[string]string) ([]workspace.PackageDescriptor, error) {
	dir := fixtest.Write(t, files)
	loaded, err := workspace.LoadProject(filepath.Join(dir, "Pulumi.yaml"))
	require.NoError(t, err)
	return yaml.Program{}.Uses(t.Context(), source.Project{Project: loaded, File: "Pulumi.yaml", Files: &source.Files{Dir: dir}})
}

func TestUses(t *testing.T) {
	used, err := uses(t, map[string]string{
		"Pulumi.yaml": project + `
packages: {listed: listed@4.0.0, declared: declared@9.0.0}
resources:
  a: {type: acme:Note, options: {version: 2.0.0}}
  b: {type: acme:Note}
  c: {type: pulumi:providers:acme, options: {version: v1.5.0}}
  d: {type: listed:Thing}
  e: {type: declared:Thing}
  f: {type: bridged:Thing}
  g: {type: loose:Thing}
  h: {type: pulumi:pulumi:StackReference}
variables:
  v: {fn::invoke: {function: std:upper, options: {version: 3.0.0}}}`,
		"sdks/declared/declared-5.0.0.yaml": "{packageDeclarationVersion: 1, name: declared, version: 5.0.0}",
		"sdks/bridged/bridged.yaml": "{packageDeclarationVersion: 1, name: terraform-provider, version: 1.0.0, " +
			"parameterization: {name: bridged, version: 6.0.0, value: e30=}}",
		"sdks/notes.yaml": "[",
	})
	require.NoError(t, err)

	var plugins []string
	for _, pkg := range used {
		plugins = append(plugins, fmt.Sprint(pkg.Name, " ", pkg.Version))
	}
	require.Equal(t, []string{
		"acme 2.0.0", "acme 1.5.0", "terraform-provider 1.0.0", "declared 5.0.0", "listed 4.0.0", "loose <nil>", "std 3.0.0",
	}, plugins)
	bridged := used[2].Parameterization
	assert.Equal(t, "bridged 6.0.0 {}", fmt.Sprintf("%s %s %s", bridged.Name, bridged.Version, bridged.Value))
}

func TestUsesRefusesWhatItCannotRead(t *testing.T) {
	for text, problem := range map[string]string{
		project + "resources: {a: {type: acme:Note, options: {version: next}}}": `Pulumi.yaml:3: "next" is not a version`,
		"name: shop\nruntime: {name: yaml, options: {compiler: cue export}}":    "a program that a compiler writes",
	} {
		_, err := uses(t, map[string]string{"Pulumi.yaml": text})
		assert.ErrorContains(t, err, problem)
	}
}
