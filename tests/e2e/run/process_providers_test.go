package run

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

func smallProvider() (string, error) { return toolchain.Build("./cmd/pulumi-resource-native") }

// smallStack has both releases of the native provider, bare, and a program with one note for the old one.
func smallStack(t *testing.T, variables ...string) (s stack, binary string) {
	t.Helper()
	binary, err := smallProvider()
	require.NoError(t, err)
	created, err := toolchain.NewStack()
	require.NoError(t, err)
	for _, version := range []string{native.Old, native.New} {
		require.NoError(t, created.InstallBinary("acme", version, binary, append(variables, "NATIVE_VERSION="+version)...))
	}
	return stack{created, t}.write(engine.Program{Release: native.Old, Resources: engine.Resources{
		"note": {Type: native.Note, Properties: engine.Map{"name": "a", "tag": "red"}},
	}}), binary
}

func TestPluginOutputReachesTheUser(t *testing.T) {
	t.Parallel()
	s, _ := smallStack(t, "NATIVE_CREATE=talk")
	plugins := filepath.Join(s.Command().Dir, "..", "home", "plugins")
	before := describeTree(t, plugins)
	s.Env = []string{"TMPDIR=" + tempDirLeftEmpty(t)}
	// The engine shows a healthy plugin's output only when debugging.
	up := s.through().succeeds("up", "--skip-preview", "--debug")
	require.Contains(t, up.Output, "native on stdout")
	require.Contains(t, up.Output, "native on stderr")
	require.NotContains(t, up.Output, "stateshim: warning")
	require.Equal(t, before, describeTree(t, plugins))
}

func TestProviderCrashReadsAsWithoutRun(t *testing.T) {
	t.Parallel()
	for _, wrap := range []func(stack) stack{func(s stack) stack { return s }, func(s stack) stack { return s.through() }} {
		s, _ := smallStack(t, "NATIVE_CREATE=crash")
		up := wrap(s).run("up", "--skip-preview")
		require.True(t, up.Failed)
		require.Contains(t, up.Output, "panic: native has crashed")
		require.Contains(t, fmt.Sprint(up.Messages["note"]), "error reading from server", up.Output)
	}
}

func TestProviderOnPathIsCovered(t *testing.T) {
	t.Parallel()
	s, binary := smallStack(t)
	s.succeeds("up", "--skip-preview")
	s.write(engine.Program{Release: native.New, Resources: engine.Resources{
		"note": {Type: native.Note, Properties: engine.Map{"name": "a", "labels": []string{"red"}}},
	}})
	dir := t.TempDir()
	require.NoError(t, os.Symlink(binary, filepath.Join(dir, "pulumi-resource-acme")))
	s.Env = []string{"NATIVE_VERSION=" + native.New, "PATH=" + dir + ":" + toolchain.Bin + ":" + os.Getenv("PATH")}
	preview := s.through("--rules", file(t, native.Rules)).succeeds("preview")
	require.Contains(t, preview.Output, "using pulumi-resource-acme from $PATH")
	require.Equal(t, map[string]string{"note": "update"}, preview.Changes(), preview.Output)
}

func TestRulesGoByThePackageThatAProviderBecomes(t *testing.T) {
	t.Parallel()
	s, binary := smallStack(t)
	require.NoError(t, s.InstallBinary(native.Base, "0.1.0", binary, "NATIVE_VERSION=0.1.0"))
	become := func(version, property string) {
		writeTree(t, s.Command().Dir, map[string]string{
			"Pulumi.yaml": fmt.Sprintf("name: shop\nruntime: yaml\nresources:\n  note: {type: '%s', properties: {name: a, %s}}\n", native.Note, property),
			"sdks/acme/acme.yaml": fmt.Sprintf("packageDeclarationVersion: 1\nname: %s\nversion: 0.1.0\n"+
				"parameterization: {name: acme, version: %s, value: eA==}\n", native.Base, version),
		})
	}
	ruled := s.through("--rules", file(t, native.Rules))
	become(native.Old, "tag: red")
	ruled.succeeds("up", "--skip-preview")
	become(native.New, "labels: [red]")
	require.Contains(t, s.succeeds("preview").Changes()["note"], "replace")

	up := ruled.succeeds("up", "--skip-preview")
	require.Equal(t, map[string]string{"note": "update"}, up.Changes(), up.Output)
	require.Empty(t, up.Calls)
	state, err := s.Export()
	require.NoError(t, err)
	require.Equal(t, native.Token("a"), state.Resource("note").Outputs["token"])
	require.Contains(t, fmt.Sprint(state.Resource("default_2_0_0").Inputs), native.Base, "the provider is the parameterized one")
}

func TestChildrenOfAComponentProviderMove(t *testing.T) {
	t.Parallel()
	s, _ := smallStack(t, "NATIVE_COMPONENTS=1")
	board := func(child string) engine.Program {
		return engine.Program{Release: native.New, Resources: engine.Resources{"board": {Type: native.Board, Properties: engine.Map{"child": child}}}}
	}
	require.Equal(t, "create", s.write(board("before")).through().succeeds("up", "--skip-preview").Changes()["before"])
	require.Equal(t, map[string]string{"before": "delete", "after": "create"}, s.write(board("after")).succeeds("preview").Changes())

	up := s.through("--moves", file(t, "version: 1\nmoves:\n  - {from: before, to: after}\n")).succeeds("up")
	require.Empty(t, up.Changes(), up.Output)
	require.Empty(t, up.Calls)
	s.succeeds("preview", "--expect-no-changes")
}
