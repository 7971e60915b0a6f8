// Package install gets stateshim as users do, from outside the checkout.
package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

const (
	module = "github.com/stateshim/stateshim"
	root   = "../../.."
)

// run returns a command's standard output.
func run(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%v\n%s%s", args, output, &stderr)
	return string(output)
}

func TestFromAGitURL(t *testing.T) {
	t.Parallel()
	repository, outside := t.TempDir(), t.TempDir()
	checkout, err := filepath.Abs(root)
	require.NoError(t, err)
	git := func(args ...string) string {
		env := []string{"GIT_DIR=" + repository, "GIT_WORK_TREE=" + checkout}
		return run(t, checkout, env, append([]string{"git", "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	run(t, repository, nil, "git", "init", "--bare")
	git("add", "--all")
	git("commit", "--no-gpg-sign", "--message", "The working tree")
	version := "@" + strings.TrimSpace(git("rev-parse", "HEAD"))
	env := []string{
		"GOPRIVATE=" + module, "GOBIN=" + outside, "GOWORK=off",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}

	run(t, outside, env, "go", "install", module+"/cmd/stateshim"+version)
	require.Contains(t, run(t, outside, nil, filepath.Join(outside, "stateshim"), "--version"), "v0.0.0-")

	run(t, outside, env, "go", "mod", "init", "example.com/user")
	require.NoError(t, os.WriteFile(filepath.Join(outside, "main.go"), []byte(`package main

import (
	"fmt"

	_ "`+module+`/conformance"
	"`+module+`/migrate"
	_ "`+module+`/provider"
)

func main() { fmt.Print(migrate.Wrap("a")) }
`), 0o600))
	run(t, outside, env, "go", "get", module+"/provider"+version, module+"/conformance"+version)
	require.Equal(t, "wrap a", run(t, outside, env, "go", "run", "."))
}

func TestTheArchive(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, root, nil, "make", "dist", "DIST="+dir, "VERSION=v1.2.3", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	name := "stateshim-v1.2.3-" + runtime.GOOS + "-" + runtime.GOARCH
	archive, err := os.ReadFile(filepath.Join(dir, name+".tar.gz"))
	require.NoError(t, err)
	require.Equal(t, fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name), run(t, dir, nil, "cat", "checksums.txt"))
	run(t, dir, nil, "tar", "-xzf", name+".tar.gz")
	binary := filepath.Join(dir, name, "stateshim")
	stateshim := func(args ...string) string { return run(t, dir, nil, append([]string{binary}, args...)...) }
	require.Contains(t, stateshim("--version"), "v1.2.3")

	toolchain, err := acmetest.Prepare()
	require.NoError(t, err)
	defer toolchain.Close()
	s, err := toolchain.NewStack()
	require.NoError(t, err)
	up := func(release acme.Release) engine.Result {
		require.NoError(t, s.Write(programs.Domain(release)))
		result, err := s.Run("up", "--skip-preview")
		require.NoError(t, err)
		require.False(t, result.Failed, result.Output)
		return result
	}
	up(acme.Old)
	export, rules := filepath.Join(dir, "stack.json"), filepath.Join(dir, "rules.yaml")
	require.NoError(t, s.Command("stack", "export", "--file", export).Run())

	require.NoError(t, os.WriteFile(rules, []byte(stateshim("derive", toolchain.Schema(acme.Old), toolchain.Schema(acme.New))), 0o600))
	require.Contains(t, stateshim("migrate", "--rules", rules, "--in", export), "rename verification to verifications")
	require.Contains(t, stateshim("mv", "domain", "site", "--in", export, "--out", "-", "--yes"), "CustomDomain::site")
	s.Wrapper = []string{binary, "run", "--rules", rules, "--"}
	upgrade := up(acme.New)
	require.Equal(t, map[string]string{"domain": "update"}, upgrade.Changes())
	require.Empty(t, upgrade.Calls)
}

func TestOnlyTheBridgeGlueLinksTerraform(t *testing.T) {
	t.Parallel()
	terraform := func(packages ...string) (found []string) {
		for dependency := range strings.FieldsSeq(run(t, root, nil, append([]string{"go", "list", "-deps"}, packages...)...)) {
			if strings.Contains(dependency, "terraform") {
				found = append(found, dependency)
			}
		}
		return found
	}
	require.Empty(t, terraform("./migrate", "./shim", "./cmd/stateshim"))
	require.NotEmpty(t, terraform("./provider"), "the search finds nothing")
}
