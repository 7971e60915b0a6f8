package fixtest

import (
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// Project loads the project in a folder.
func Project(t testing.TB, dir string) source.Project {
	t.Helper()
	project, err := workspace.LoadProject(filepath.Join(dir, "Pulumi.yaml"))
	require.NoError(t, err)
	return source.Project{Project: project, File: "Pulumi.yaml", Files: &source.Files{Dir: dir}}
}

// Uses lists the packages of the project in a folder, as NAME@VERSION.
func Uses(t testing.TB, language source.Language, dir string) (releases []string) {
	t.Helper()
	used, err := language.Uses(t.Context(), Project(t, dir))
	require.NoError(t, err)
	for _, pkg := range used {
		releases = append(releases, pkg.PackageName()+"@"+pkg.PackageVersion().String())
	}
	return releases
}
