// Package pulumicli reads and writes a stack through the Pulumi CLI, and so on any backend.
package pulumicli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/blang/semver"
	"github.com/kballard/go-shellquote"

	"github.com/stateshim/stateshim/internal/stack/export"
)

// A Stack is a stack, and the way to reach it.
type Stack struct {
	// Name is empty for the stack that is selected.
	Name string
	// CLI is Pulumi's path. The default is the `pulumi` on PATH.
	CLI string
	// Dir is the project's folder. The default is the working directory.
	Dir string
	// Env is added to the environment, in the form NAME=VALUE.
	Env []string
	// Stdin, if not nil, lets Pulumi ask for a passphrase.
	Stdin  io.Reader
	Stderr io.Writer
}

// pulumi returns a command that concerns no stack.
func (s Stack) pulumi(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, cmp.Or(s.CLI, "pulumi"), args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = s.Dir, s.Stdin, s.Stderr
	cmd.Env = append(cmd.Environ(), s.Env...)
	// A plugin that outlives a cancelled CLI holds its output open.
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

func (s Stack) command(ctx context.Context, args ...string) *exec.Cmd {
	return s.pulumi(ctx, s.withName(args...)...)
}

func (s Stack) withName(args ...string) []string {
	if s.Name != "" {
		args = append(args, "--stack="+s.Name)
	}
	return args
}

func failed(command string, err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("pulumi is not on PATH; install it first")
	}
	return fmt.Errorf("`pulumi %s` failed: %w", command, err)
}

// Version is that of the CLI.
func (s Stack) Version(ctx context.Context) (semver.Version, error) {
	text, err := s.pulumi(ctx, "version").Output()
	if err != nil {
		return semver.Version{}, failed("version", err)
	}
	return semver.ParseTolerant(string(text))
}

// Selected is the name of the stack that commands use when they are given none.
func (s Stack) Selected(ctx context.Context) (string, error) {
	text, err := s.pulumi(ctx, "stack", "--show-name").Output()
	if err != nil {
		return "", failed("stack --show-name", err)
	}
	return strings.TrimSpace(string(text)), nil
}

// Export returns the stack's state, with its secrets encrypted.
func (s Stack) Export(ctx context.Context) ([]byte, error) {
	text, err := s.command(ctx, "stack", "export").Output()
	if err != nil {
		return nil, failed("stack export", err)
	}
	return text, nil
}

// Replace imports state, unless the stack no longer exports as original. Pulumi has no conditional
// import, so a change in the moment between the two goes unseen.
func (s Stack) Replace(ctx context.Context, original []byte, state *export.Export) error {
	dir, err := os.MkdirTemp("", "stateshim-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "state.json")
	if err := state.WriteFile(path); err != nil {
		return err
	}
	return s.importIfUnchanged(ctx, original, s.command(ctx, "stack", "import", "--file", path))
}

// ReplaceFromMemory is [Stack.Replace] for state with secrets in plain text, which Pulumi encrypts. It
// writes no file, and so Pulumi cannot ask for a passphrase.
func (s Stack) ReplaceFromMemory(ctx context.Context, original []byte, state *export.Export) error {
	var text bytes.Buffer
	if err := state.Write(&text); err != nil {
		return err
	}
	cmd := s.command(ctx, "stack", "import")
	cmd.Stdin = &text
	return s.importIfUnchanged(ctx, original, cmd)
}

func (s Stack) importIfUnchanged(ctx context.Context, original []byte, cmd *exec.Cmd) error {
	current, err := s.Export(ctx)
	if err != nil {
		return err
	}
	if !bytes.Equal(current, original) {
		return ErrChanged
	}
	cmd.Stdout = s.Stderr
	if err := cmd.Run(); err != nil {
		return failed("stack import", err)
	}
	return nil
}

// ErrChanged means that Replace wrote nothing, because something else wrote first.
var ErrChanged = errors.New("the stack changed after the plan was made, so nothing was written; run the command again")

var unsafeInFileName = regexp.MustCompile(`[^\w.-]`)

// Backup writes an export to a new file in dir that only its owner can read, and returns its absolute path.
func (s Stack) Backup(dir string, text []byte) (path string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	name := []string{
		"stateshim-backup",
		unsafeInFileName.ReplaceAllString(s.Name, "_"),
		time.Now().UTC().Format("20060102T150405Z"),
		"*.json",
	}
	file, err := os.CreateTemp(dir, strings.Join(name, "-"))
	if err != nil {
		return "", err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// RestoreCommand is the POSIX shell command that imports a backup.
func (s Stack) RestoreCommand(backup string) string {
	return shellquote.Join("pulumi", "stack", "import", "--stack="+s.Name, "--file", backup)
}
