package home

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
func (h *Home) shadowPlugins() error {
	if err := errors.Join(os.Mkdir(h.pluginStubs(), 0o700), os.MkdirAll(h.languageStubs(), 0o700)); err != nil {
		return err
	}
	onPath := filepath.SplitList(h.Path)
	dirs := slices.Clone(onPath)
	if cli, err := filepath.EvalSymlinks(h.CLI); err == nil && h.CLI != "" {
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
			wanted := h.wants(kind) && !isHelper(name) && (kind != stub.Provider || slices.Contains(onPath, dir))
			if !wanted && (!h.DynamicProviders || kind != stub.Provider || !IsDynamic(name)) {
				continue
			}
			path, err := filepath.Abs(filepath.Join(dir, entry.Name()))
			if _, notExecutable := exec.LookPath(path); err != nil || notExecutable != nil {
				continue
			}
			seen[entry.Name()] = true
			stubs := h.pluginStubs()
			if kind == stub.Language {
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

// IsDynamic matches the name of a plugin that hosts dynamic providers.
func IsDynamic(name string) bool { return workspace.IsPluginBundled(stub.Provider, name) }

// shadowCLI makes a stub for the `pulumi` on PATH, if there is one.
func (h *Home) shadowCLI() error {
	if err := os.Mkdir(h.cliStub(), 0o700); err != nil {
		return err
	}
	cli := LookPath("pulumi", h.Path)
	if !stub.IsCLI(cli) {
		return nil
	}
	return os.Symlink(h.self, filepath.Join(h.cliStub(), filepath.Base(cli)))
}

// LookPath is the absolute path of a program on a PATH; empty if there is none.
func LookPath(name, path string) string {
	dirs := filepath.SplitList(path)
	if filepath.Base(name) != name {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		absolute, _ := filepath.Abs(filepath.Join(dir, name)) // without a working directory nothing is found
		if found, err := exec.LookPath(absolute); err == nil {
			return found
		}
	}
	return ""
}
