package rescue

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// scriptedRun is `stateshim run` in an empty directory, with a PULUMI_HOME in it, that must leave no temporary file.
func scriptedRun(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(stateshim, append([]string{"run"}, args...)...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + cmd.Dir, "PULUMI_HOME=" + filepath.Join(cmd.Dir, "home"), "TMPDIR=" + tempDirLeftEmpty(t)}
	return cmd
}

func tempDirLeftEmpty(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	t.Cleanup(func() {
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Empty(t, entries, "temporary files outlive the run")
	})
	return dir
}

func writeTree(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func describeTree(t *testing.T, dir string) map[string]string {
	t.Helper()
	tree := map[string]string{}
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			tree[path] = fmt.Sprint(info.Mode(), info.Size(), info.ModTime())
		}
		return err
	}))
	return tree
}

func TestExitCodeAndStreamsAreTheCommands(t *testing.T) {
	t.Parallel()
	for ending, code := range map[string]int{"exit 0": 0, "exit 37": 37, "kill -KILL $$": 137} {
		cmd := scriptedRun(t, "--", "sh", "-c", `cat; echo "$1" >&2; `+ending, "sh", "--rules")
		var stdout, stderr strings.Builder
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("a\x00b"), &stdout, &stderr
		err := cmd.Run()
		require.Equal(t, code, cmd.ProcessState.ExitCode(), err)
		require.Equal(t, "a\x00b", stdout.String())
		require.Equal(t, "--rules\n", stderr.String())
	}
}

func TestRunRefusesWrongUsage(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		args []string
		code int
		says string
	}{
		{nil, 2, "run needs a command"},
		{[]string{"--rule", "x", "--", "touch", "ran"}, 2, "unknown flag"},
		{[]string{"--moves=", "--", "touch", "ran"}, 2, "--moves is empty"},
		{[]string{"--moves", "missing.yaml", "--", "touch", "ran"}, 1, "missing.yaml"},
		{[]string{"--rules", "missing.yaml", "--", "touch", "ran"}, 1, "missing.yaml"},
		{[]string{"--rules", file(t, "version: 1\n"), "--", "touch", "ran"}, 1, "which provider versions"},
		{[]string{"--", "./missing"}, 1, "cannot start ./missing"},
	} {
		cmd := scriptedRun(t, c.args...)
		output, _ := cmd.CombinedOutput()
		require.Equal(t, c.code, cmd.ProcessState.ExitCode(), "%s", output)
		require.Contains(t, string(output), c.says)
		require.NoFileExists(t, filepath.Join(cmd.Dir, "ran"))
	}
}

func TestProvidersThatSlipPastAreNamedAndHomeIsKept(t *testing.T) {
	t.Parallel()
	cmd := scriptedRun(t, "--", "sh", "-ec", `cd "$PULUMI_HOME"; cat credentials.json
		mkdir plugins/resource-late-v3.0.0; rm -r plugins/resource-covered-v1.0.0`)
	cmd.Env = append(cmd.Env, "PULUMI_DEBUG_PROVIDERS=first:1, second:2")
	writeTree(t, cmd.Dir, map[string]string{
		"Pulumi.yaml":           "name: shop\nruntime: yaml\nplugins:\n  providers:\n    - {name: local, path: ./bin}\npackages:\n  nearby: ./nearby\n",
		"home/credentials.json": "made-up login",
		"home/plugins/resource-covered-v1.0.0/pulumi-resource-covered": "",
		"home/plugins/resource-source-v1.0.0/PulumiPlugin.yaml":        "runtime: nodejs",
	})
	before := describeTree(t, cmd.Dir)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	for _, says := range []string{
		"made-up login", "provider first is attached", "provider second is attached", "provider local a path", "provider nearby a path",
		"provider source in", "provider late 3.0.0 was installed during the run",
	} {
		require.Contains(t, string(output), says)
	}
	require.NotContains(t, string(output), "covered")
	require.Equal(t, before, describeTree(t, cmd.Dir))
}

// Every plugin waits for its stub, so a stub must not wait for packages that it does not use.
func TestStubStartsBeforeTheSlowPackages(t *testing.T) {
	t.Parallel()
	initialized := func(name string) string {
		link := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.Symlink(stateshim, link))
		cmd := exec.Command(link, "--version")
		cmd.Env = []string{"GODEBUG=inittrace=1", "STATESHIM_RUN=over"}
		output, _ := cmd.CombinedOutput() // the stub has no plugin to start
		return string(output)
	}
	asCommand, asStub := initialized("stateshim"), initialized("pulumi-resource-acme")
	require.Contains(t, asStub, "stateshim: open")
	for _, slow := range []string{"/jsonschema/v5 @", "/common/workspace @", "/codegen/schema @"} {
		require.Contains(t, asCommand, slow)
		require.NotContains(t, asStub, slow)
	}
}
