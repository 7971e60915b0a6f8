// Package engine runs the real Pulumi CLI with any plugins and any program, offline, in directories of its own.
package engine

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// A CLI is a build of Pulumi, named by its path under bin.
type CLI string

// The builds that `make engine` and `make engine-oldest` produce.
const (
	Current CLI = "pulumi"
	Oldest  CLI = "oldest/pulumi"
)

// A Toolchain is what all stacks of a process share.
type Toolchain struct {
	// Bin is the repository's bin directory, and Dir a scratch directory.
	Bin, Dir string
	// Stateshim is the path of the command.
	Stateshim string

	// builds holds a func() error for each command, which builds it once.
	builds sync.Map
}

// Prepare builds the stateshim command. The working directory must be in the tests module. Call Close afterwards.
func Prepare() (*Toolchain, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return nil, fmt.Errorf("finding the tests module: %w", err)
	}
	module := filepath.Dir(strings.TrimSpace(string(goMod)))
	t := &Toolchain{Bin: filepath.Join(filepath.Dir(module), "bin")}
	if _, err := os.Stat(filepath.Join(t.Bin, string(Current))); err != nil {
		return nil, fmt.Errorf("%w; run `make engine` first", err)
	}
	if t.Stateshim, err = t.Build("github.com/stateshim/stateshim/cmd/stateshim"); err != nil {
		return nil, err
	}
	if t.Dir, err = os.MkdirTemp("", "stateshim-"); err != nil {
		return nil, err
	}
	return t, nil
}

// Close removes every stack.
func (t *Toolchain) Close() { _ = os.RemoveAll(t.Dir) }

// Build builds a command of the repository on first use, and returns its path. pkg is relative to the tests module,
// or an import path.
func (t *Toolchain) Build(pkg string) (string, error) {
	// Under Bin, Go links the command again only after a change. Each has a folder of its own, since the engine
	// prefers a plugin on PATH to any installed version.
	name := filepath.Base(pkg)
	path := filepath.Join(t.Bin, "commands", name, name)
	build, _ := t.builds.LoadOrStore(pkg, sync.OnceValue(func() error { return t.build(pkg, path) }))
	return path, build.(func() error)()
}

func (t *Toolchain) build(pkg, path string) error {
	build := exec.Command("go", "build", "-ldflags", "-s -w", "-o", path, pkg)
	build.Dir = filepath.Join(filepath.Dir(t.Bin), "tests")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", pkg, err, output)
	}
	return nil
}
