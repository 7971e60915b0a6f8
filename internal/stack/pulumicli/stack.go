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
	"slices"
	"strings"
	"time"

	"github.com/blang/semver"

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
	// Env is the whole environment. The default is that of this process.
	Env []string
	// Secrets has further variables that a person has typed in.
	Secrets []string
	// Launch, if set, starts the program for each preview. Otherwise Pulumi does.
	Launch func(context.Context) (Launch, error)
	Stderr io.Writer
}

// pulumi returns a command that concerns no stack.
func (s Stack) pulumi(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, cmp.Or(s.CLI, "pulumi"), args...)
	cmd.Dir, cmd.Stderr = s.Dir, s.Stderr
	cmd.Env = s.Environ()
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

// Selected is the full name of the stack that its commands use. A short name could mean one of another organization, and
// means none outside the project.
func (s Stack) Selected(ctx context.Context) (string, error) {
	text, err := s.command(ctx, "stack", "--show-name", "--fully-qualify-stack-names").Output()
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

// ExportDecrypted returns the stack's state with its secrets in plain text, which must never go to a file.
func (s Stack) ExportDecrypted(ctx context.Context) ([]byte, error) {
	text, err := s.command(ctx, "stack", "export", "--show-secrets").Output()
	if err != nil {
		return nil, failed("stack export --show-secrets", err)
	}
	return text, nil
}

// State is the stack's export, parsed. What Pulumi says on the way appears only in an error.
func (s Stack) State(ctx context.Context) (*export.Export, error) {
	var said bytes.Buffer
	s.Stderr = &said
	text, err := s.Export(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, bytes.TrimSpace(said.Bytes()))
	}
	return export.Parse("the stack's export", text)
}

// Environ is the environment of the stack's commands.
func (s Stack) Environ() []string {
	if s.Env == nil {
		return append(os.Environ(), s.Secrets...)
	}
	return slices.Concat(s.Env, s.Secrets)
}
