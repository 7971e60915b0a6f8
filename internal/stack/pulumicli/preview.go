package pulumicli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// ConfigFileVariable gives Pulumi another settings file than the stack's own.
const ConfigFileVariable = "PULUMI_OPTION_CONFIG_FILE"

// A Launch is a program that waits for its preview.
type Launch struct {
	// Stack is the way to the stack from that program, and Flags lead Pulumi to the program.
	Stack Stack
	Flags []string
	// Done tells it of the preview.
	Done func(events []byte, failed bool) error
}

// A Runner runs Pulumi for a stack, and returns its exit code.
type Runner func(ctx context.Context, s Stack, args []string, stdout, stderr io.Writer) (int, error)

// Plainly is the runner that adds nothing.
func Plainly(ctx context.Context, s Stack, args []string, stdout, stderr io.Writer) (int, error) {
	cmd := s.pulumi(ctx, args...)
	cmd.Stdout = stdout
	if s.Stderr == nil {
		cmd.Stderr = stderr
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, failed(args[0], err)
	}
	return cmd.ProcessState.ExitCode(), nil
}

var digestVariables = []string{
	"PULUMI_ENABLE_STREAMING_JSON_PREVIEW=false",
	// This unlocks --event-log, as it does for the Automation API.
	"PULUMI_DEBUG_COMMANDS=true",
	// A preview stores nothing, but would serialize the whole state for each step that changes something.
	"PULUMI_SKIP_CHECKPOINTS=true",
}

// Preview runs a preview that refreshes nothing. One that ends early is no error, if it says why.
func (s Stack) Preview(ctx context.Context, run Runner, flags ...string) (Digest, error) {
	launch := Launch{Stack: s, Done: func([]byte, bool) error { return nil }}
	if s.Launch != nil {
		var err error
		if launch, err = s.Launch(ctx); err != nil {
			return Digest{}, err
		}
		launch.Stack.Name = s.Name
		launch.Stack.Env = append(launch.Stack.Env, s.Secrets...)
	}
	args := slices.Concat([]string{"preview", "--refresh=false", "--show-replacement-steps"}, launch.Flags, flags)
	digest, events, err := launch.Stack.digestOf(ctx, run, args)
	return digest, errors.Join(err, launch.Done(events, err != nil || digest.Failed))
}

// PreviewRefresh is the refresh of some resources that stores nothing, and runs no program.
func (s Stack) PreviewRefresh(ctx context.Context, run Runner, targets []resource.URN) (Digest, error) {
	args := []string{"refresh", "--preview-only", "--run-program=false"}
	for _, urn := range targets {
		args = append(args, "--target="+string(urn))
	}
	digest, _, err := s.digestOf(ctx, run, args)
	return digest, err
}

func (s Stack) digestOf(ctx context.Context, run Runner, args []string) (_ Digest, events []byte, err error) {
	dir, err := os.MkdirTemp("", "stateshim-preview-")
	if err != nil {
		return Digest{}, nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	log := filepath.Join(dir, "events.json") // its secrets are masked

	var stdout, stderr bytes.Buffer
	s.Env = slices.Concat(s.Environ(), digestVariables)
	code, err := run(ctx, s, s.withName(append(args, "--json", "--non-interactive", "--event-log="+log)...), &stdout, &stderr)
	if err != nil {
		return Digest{}, nil, err
	}
	events, _ = os.ReadFile(log) // a command that fails early writes none
	digest, err := ParseDigest(stdout.Bytes())
	if err == nil {
		err = digest.addEvents(events)
	}
	digest.Failed = code != 0
	if err != nil || digest.Failed && digest.Reason() == "" {
		reason := cmp.Or(strings.TrimSpace(stderr.String()), fmt.Sprint(cmp.Or(err, errors.New("it gave no reason"))))
		return digest, events, fmt.Errorf("`pulumi %s` failed: %s", args[0], reason)
	}
	return digest, events, nil
}
