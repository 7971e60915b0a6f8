package run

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

// slippingRun is a run in a project whose providers reach the engine in every way that has no stub.
func slippingRun(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := scriptedRun(t, args...)
	cmd.Env = append(cmd.Env, "PULUMI_DEBUG_PROVIDERS=first:1, second:2")
	writeTree(t, cmd.Dir, map[string]string{
		"Pulumi.yaml": "name: shop\nruntime: yaml\nplugins:\n  providers:\n    - {name: local, path: ./bin}\n" +
			"packages:\n  nearby: ./nearby\n",
		"home/credentials.json": "made-up login",
		"home/plugins/resource-covered-v1.0.0/pulumi-resource-covered": "",
		"home/plugins/resource-source-v1.0.0/PulumiPlugin.yaml":        "runtime: nodejs",
	})
	return cmd
}

const installLate = `cd "$PULUMI_HOME/plugins"; mkdir resource-late-v3.0.0
	echo binary > resource-late-v3.0.0/pulumi-resource-late`

func TestProvidersThatSlipPastAreNamedAndHomeIsKept(t *testing.T) {
	t.Parallel()
	cmd := slippingRun(t, "--", "sh", "-ec", `cat "$PULUMI_HOME/credentials.json"; `+installLate)
	plugins := filepath.Join(cmd.Dir, "home", "plugins")
	before := describeTree(t, cmd.Dir)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	for _, says := range []string{
		"made-up login", "provider first is attached", "provider second is attached", "provider local a path",
		"provider nearby a path", "provider source in", "provider late 3.0.0 was installed during the run",
	} {
		require.Contains(t, string(output), says)
	}
	require.NotContains(t, string(output), "covered")

	late := filepath.Join(plugins, "resource-late-v3.0.0")
	require.Equal(t, "binary\n", readFile(t, late, "pulumi-resource-late"))
	require.NoError(t, os.RemoveAll(late))
	require.NoError(t, os.Remove(late+".lock")) // Pulumi leaves one beside each plugin too
	after := describeTree(t, cmd.Dir)
	delete(before, plugins)
	delete(after, plugins)
	require.Equal(t, before, after, "the new plugin is the only change")
}

func rulesFor(t *testing.T, provider, since string) string {
	t.Helper()
	const text = "version: 1\nprovider: {name: %s, since: %s}\nconfig:\n  - drop: token\n"
	return file(t, fmt.Sprintf(text, provider, since))
}

func TestRulesForAProviderThatSlipsPastStopTheRun(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"second", "local", "nearby", "source"} {
		cmd := slippingRun(t, "--rules", rulesFor(t, provider, "1.0.0"), "--", "touch", "ran")
		output, _ := cmd.CombinedOutput()
		require.Equal(t, 1, cmd.ProcessState.ExitCode(), "%s", output)
		require.Regexp(t, "cannot apply .*provider "+provider, string(output))
		require.NoFileExists(t, filepath.Join(cmd.Dir, "ran"))
	}
	older := slippingRun(t, "--rules", rulesFor(t, "source", "2.0.0"), "--", "touch", "ran")
	output, _ := older.CombinedOutput()
	require.FileExists(t, filepath.Join(older.Dir, "ran"), "the rules are for a later version: %s", output)

	late := scriptedRun(t, "--rules", rulesFor(t, "late", "3.0.0"), "--", "sh", "-ec", installLate)
	output, _ = late.CombinedOutput()
	require.Equal(t, 1, late.ProcessState.ExitCode(), "%s", output)
	require.Regexp(t, "cannot apply .*provider late 3.0.0", string(output))
}

func TestNestedRunIsRefused(t *testing.T) {
	t.Parallel()
	cmd := slippingRun(t, "--", stateshim, "run", "--", "touch", "ran")
	output, _ := cmd.CombinedOutput()
	require.Equal(t, 1, cmd.ProcessState.ExitCode(), "%s", output)
	require.Contains(t, string(output), "runs cannot be nested")
	require.NoFileExists(t, filepath.Join(cmd.Dir, "ran"))

	// Without the variable the inner run cannot know, and still leaves the outer one's stubs alone.
	hidden := slippingRun(t, "--", "sh", "-c", `env -u STATESHIM_RUN "$0" run -- touch ran
		cat "$PULUMI_HOME"/plugins/resource-covered-v1.0.0/.pulumi-resource-covered.json`, stateshim)
	output, err := hidden.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), `"Path":"`+filepath.Join(hidden.Dir, "home"))
	require.NoFileExists(t, filepath.Join(hidden.Dir, "ran"))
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
