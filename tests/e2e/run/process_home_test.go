package run

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

func readFile(t *testing.T, elements ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(elements...))
	require.NoError(t, err)
	return string(text)
}

// notes is a program for the native provider. A note's ID is its position, so it survives a rename.
func notes(release acme.Release, names ...string) engine.Program {
	p := engine.Program{Release: release}
	for i, name := range names {
		p = p.With(name, engine.Resource{Type: native.Note, Properties: engine.Map{"name": string(rune('a' + i))}})
	}
	return p
}

func (s stack) home(elements ...string) string {
	return filepath.Join(s.Command().Dir, "..", "home", filepath.Join(elements...))
}

// behind returns the same stack with a shell script around the CLI. The script gets the CLI's path as $0,
// and its arguments as $@.
func (s stack) behind(script string) stack {
	return stack{s.Wrapped(append(slices.Clone(s.Wrapper), "sh", "-ec", script)...), s.t}
}

// The ways in which a script finds the CLI.
const (
	fromPath = `pulumi "$@"`
	byPath   = `"$0" "$@"`
)

func (s stack) prints(args ...string) string {
	s.t.Helper()
	output, err := s.Command(args...).CombinedOutput()
	require.NoError(s.t, err, "%s", output)
	return string(output)
}

func TestChangesToAFreshHomeAreKept(t *testing.T) {
	t.Parallel()
	for name, wrapper := range map[string][]string{
		"plain":   nil,
		"direct":  {stateshim, "run", "--"},
		"by path": {stateshim, "run", "--", "sh", "-ec", byPath},
	} {
		parallel(t, name, func(t *testing.T) {
			s, binary := smallStack(t)
			require.NoError(t, os.RemoveAll(s.home()))
			s.Wrapper = []string{"env", "-u", "PULUMI_BACKEND_URL", "-u", "PULUMI_STACK"}
			wrapped := *s.Stack
			wrapped.Wrapper = slices.Concat(s.Wrapper, wrapper)
			route := stack{&wrapped, t}
			route.prints("login", "file://"+filepath.Join(s.Command().Dir, "..", "backend"))
			route.prints("stack", "select", "dev")
			require.Equal(t, "dev\n", s.prints("stack", "--show-name"))
			credentials, err := os.Stat(s.home("credentials.json"))
			require.NoError(t, err)
			require.Equal(t, os.FileMode(0o600), credentials.Mode())

			installed := s.home("plugins", "resource-acme-v3.0.0", "pulumi-resource-acme")
			link := filepath.Join(t.TempDir(), "pulumi-resource-acme")
			require.NoError(t, os.WriteFile(link, []byte("#!/bin/sh\nexec "+binary), 0o700))
			route.prints("plugin", "install", "resource", "acme", "3.0.0", "--file", link)
			_, err = exec.LookPath(installed)
			require.NoError(t, err)
			route.prints("plugin", "rm", "resource", "acme", "3.0.0", "--yes")
			require.NoFileExists(t, installed)

			route.prints("logout", "--all")
			require.NoFileExists(t, s.home("credentials.json"))
		})
	}
}

// Pulumi writes config.json this way, for `org set-default`, which needs Pulumi Cloud.
func TestFileRenamedIntoTheHomeIsKept(t *testing.T) {
	t.Parallel()
	cmd := scriptedRun(t, "--", "sh", "-ec", `cd "$PULUMI_HOME"; echo new > draft; mv draft config.json`)
	writeTree(t, cmd.Dir, map[string]string{"home/config.json": "old"})
	require.NoError(t, cmd.Run())
	require.Equal(t, "new\n", readFile(t, cmd.Dir, "home", "config.json"))
}

func TestLosingTheTemporaryHomeLeavesTheRealOne(t *testing.T) {
	t.Parallel()
	cmd := slippingRun(t, "--", "sh", "-ec", `rm -r "$PULUMI_HOME"`)
	before := describeTree(t, cmd.Dir)
	require.NoError(t, cmd.Run())
	require.Equal(t, before, describeTree(t, cmd.Dir))
}

func TestRelativeTempDirWithAnotherDirectory(t *testing.T) {
	t.Parallel()
	s, _ := smallStack(t)
	s.Env = []string{"TMPDIR=."}
	for _, route := range []stack{s, s.through()} {
		cmd := route.Command("preview", "-C", s.Command().Dir)
		cmd.Dir = t.TempDir()
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
}

func TestTheSchemaCacheIsLeftAlone(t *testing.T) {
	t.Parallel()
	s, _ := smallStack(t)
	s.succeeds("preview")
	cached := s.home("schemas", "acme-"+native.Old+".json")
	before, err := os.Stat(cached)
	require.NoError(t, err)
	s.through().prints("stack", "ls")
	after, err := os.Stat(cached)
	require.NoError(t, err)
	require.Equal(t, before.ModTime(), after.ModTime())
}

func TestGoSourcePluginWithEmbeddedFilesBuilds(t *testing.T) {
	t.Parallel()
	// The engine gives the language host the folder with the binary's name, or else the plugin's.
	cmd := scriptedRun(t, "--", "sh", "-ec", `cd "$PULUMI_HOME/plugins/resource-source-v1.0.0"
		if [ -d pulumi-resource-source ]; then cd pulumi-resource-source; fi
		go list -f '{{.EmbedFiles}}' .`)
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"), "GOTOOLCHAIN=local", "GOPROXY=off")
	writeTree(t, filepath.Join(cmd.Dir, "home", "plugins", "resource-source-v1.0.0"), map[string]string{
		"PulumiPlugin.yaml": "runtime: go",
		"go.mod":            "module source\ngo 1.21\n",
		"main.go":           "package main\nimport _ \"embed\"\n//go:embed schema.json\nvar s string\nfunc main() {}\n",
		"schema.json":       "{}",
	})
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "[schema.json]")
}

func TestScriptWithItsOwnHome(t *testing.T) {
	t.Parallel()
	s, _ := smallStack(t)
	ownHome := "export PULUMI_HOME=" + s.home() + "; "
	ruled := s.through("--rules", file(t, native.Rules))

	stopped := ruled.behind(ownHome+fromPath).run("up", "--skip-preview")
	require.True(t, stopped.Failed, stopped.Output)
	require.Contains(t, stopped.Output, "sets its own PULUMI_HOME")
	require.Empty(t, stopped.Calls)

	unseen := ruled.behind(ownHome + byPath).run("preview")
	require.True(t, unseen.Failed, unseen.Output)
	require.Contains(t, unseen.Output, "the rules were not applied")

	moving := s.through("--moves", file(t, "version: 1\nmoves: [{from: a, to: b}]\n"))
	unseen = moving.behind("PATH=/bin; " + ownHome + byPath).run("preview")
	require.True(t, unseen.Failed, unseen.Output)
	require.Contains(t, unseen.Output, "the moves were not applied")

	require.Contains(t, s.through().behind(ownHome+fromPath).succeeds("preview").Output, "warning: the command sets")
	ruled.prints("stack", "ls")
}
