package host

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/host/stub"
)

// shadowPlugins makes stubs for the plugins on PATH, which the engine prefers to installed ones, and for
// the language hosts beside the CLI.
func (h *home) shadowPlugins() error {
	if err := errors.Join(os.Mkdir(h.pluginStubs(), 0o700), os.MkdirAll(h.languageStubs(), 0o700)); err != nil {
		return err
	}
	onPath := filepath.SplitList(os.Getenv("PATH"))
	dirs := slices.Clone(onPath)
	if cli, err := filepath.EvalSymlinks(h.cli); err == nil && h.cli != "" {
		dirs = append(dirs, filepath.Dir(cli))
	}
	seen := map[string]bool{}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // the engine too skips what it cannot read
		for _, entry := range entries {
			binary := pluginBinary.FindStringSubmatch(entry.Name())
			if binary == nil || seen[entry.Name()] {
				continue
			}
			kind, name := binary[1], binary[2]
			wanted := h.wants(kind) && !isHelper(name) && (kind != resourcePlugin || slices.Contains(onPath, dir))
			if !wanted && (!h.dynamicProviders || kind != resourcePlugin || !isDynamic(name)) {
				continue
			}
			path, err := filepath.Abs(filepath.Join(dir, entry.Name()))
			if _, notExecutable := exec.LookPath(path); err != nil || notExecutable != nil {
				continue
			}
			seen[entry.Name()] = true
			stubs := h.pluginStubs()
			if kind == languagePlugin {
				stubs = h.languageStubs()
			}
			if err := h.addStub(stubs, stub.Plugin{Kind: kind, Name: name, Path: path}); err != nil {
				return err
			}
		}
	}
	return nil
}

// isHelper matches what ships with the CLI and only looks like a plugin that we want: the hosts of
// dynamic providers, and scripts that language hosts expect to find beside themselves.
func isHelper(name string) bool {
	return strings.HasPrefix(name, "pulumi-") || strings.HasSuffix(name, "-exec")
}

// isDynamic matches the name of a plugin that hosts dynamic providers.
func isDynamic(name string) bool { return workspace.IsPluginBundled(resourcePlugin, name) }

// shadowCLI makes a stub for the `pulumi` on PATH, if there is one.
func (h *home) shadowCLI() error {
	if err := os.Mkdir(h.cliStub(), 0o700); err != nil {
		return err
	}
	cli, _ := exec.LookPath("pulumi")
	if !stub.IsCLI(cli) {
		return nil
	}
	return os.Symlink(h.self, filepath.Join(h.cliStub(), filepath.Base(cli)))
}
