package engine

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Build builds a command of the repository into bin, and returns its path. pkg is relative to the
// tests module, or an import path.
func (t *Toolchain) Build(pkg string) (string, error) {
	// Not in Bin itself: the engine would take a plugin there for a bundled one.
	path := filepath.Join(t.Bin, "tools", filepath.Base(pkg))
	return path, t.build(pkg, path)
}

// build is given a path in bin, so that Go links the command again only after a change.
func (t *Toolchain) build(pkg, path string) error {
	build := exec.Command("go", "build", "-ldflags", "-s -w", "-o", path, pkg)
	build.Dir = filepath.Join(filepath.Dir(t.Bin), "tests")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", pkg, err, output)
	}
	return nil
}

// InstallBinary installs any binary as a version of a provider, with variables in the form NAME=VALUE.
// A clone does not inherit it.
func (s *Stack) InstallBinary(name, version, binary string, variables ...string) error {
	dir := s.path(homeDir, "plugins", fmt.Sprintf("resource-%s-v%s", name, version))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	script := "#!/bin/sh\nexec env"
	for _, word := range append(variables, binary) {
		script += " " + quote(word)
	}
	return writeExecutable(filepath.Join(dir, "pulumi-resource-"+name), script+" \"$@\"\n")
}
