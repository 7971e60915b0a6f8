package engine

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/stateshim/stateshim/tests/internal/provider/release"
)

// A Plugin is anything that comes down to a [Binary].
type Plugin interface {
	Resolve(*Toolchain) (Binary, error)
}

// A Binary is an executable as one version of a provider.
type Binary struct {
	Name    string
	Version release.Version
	Path    string
	// Variables are added to its environment, in the form NAME=VALUE.
	Variables []string
}

// Resolve makes a Binary a [Plugin].
func (b Binary) Resolve(*Toolchain) (Binary, error) { return b, nil }

// Install makes a plugin the installed one of its name and version, in the stack and its later clones.
func (s *Stack) Install(plugin Plugin) error {
	b, err := plugin.Resolve(s.toolchain)
	if err != nil {
		return err
	}
	s.plugins[b.Name+"@"+string(b.Version)] = b
	return s.InstallBinary(b.Name, string(b.Version), b.Path, b.Variables...)
}

// InstallBinary is [Stack.Install] for this stack alone: a clone does not inherit it.
func (s *Stack) InstallBinary(name, version, binary string, variables ...string) error {
	path := s.pluginPath(name, version)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	script := "#!/bin/sh\nexec env"
	for _, word := range slices.Concat(variables, []string{binary}) {
		script += " " + quote(word)
	}
	return writeExecutable(path, script+" \"$@\"\n")
}

// PluginCommand returns a command for an installed plugin, not yet started, with the environment that the engine
// would give it.
func (s *Stack) PluginCommand(name string, version release.Version, args ...string) *exec.Cmd {
	cmd, pulumi := exec.Command(s.pluginPath(name, string(version)), args...), s.Command()
	cmd.Dir, cmd.Env = pulumi.Dir, pulumi.Env
	return cmd
}

func (s *Stack) pluginPath(name, version string) string {
	return s.path(homeDir, "plugins", fmt.Sprintf("resource-%s-v%s", name, version), "pulumi-resource-"+name)
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// writeExecutable holds off forks while the file is open: a child that inherited the descriptor
// would make running the file fail with "text file busy".
func writeExecutable(path, content string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(content), 0o700)
}
