package automation

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// A session is one run of the command. It is the interceptor of that run.
type session struct {
	host.Passive
	project pulumicli.Stack
	// call is the command's preview, once asked is closed.
	call     call.Call
	hasAsked atomic.Bool
	asked    chan struct{}

	// code is the exit status that the command is to see, once released is closed.
	code     int
	released chan struct{}
	// ended gives the run's error.
	ended chan error
}

func startSession(ctx context.Context, args []string, project pulumicli.Stack) (*session, error) {
	s := &session{
		project: project, code: 1,
		asked: make(chan struct{}), released: make(chan struct{}), ended: make(chan error, 1),
	}
	var said bytes.Buffer
	go func() {
		_, err := host.Run(ctx, host.Config{
			Args: args, Dir: project.Dir, Env: project.Env, Interceptors: []host.Interceptor{s},
			OnWarning: func(string) {}, Stdout: &said, Stderr: &said, // our own previews give the warnings
		})
		s.ended <- err
	}()

	select {
	case <-s.asked:
		return s, nil
	case err := <-s.ended:
		if err == nil {
			err = fmt.Errorf("the command has ended with no `pulumi preview` from PATH. It said:\n%s", bytes.TrimSpace(said.Bytes()))
		}
		return nil, err
	}
}

func (s *session) stack() pulumicli.Stack {
	stack := s.call.StackNamed(s.call.Stack)
	for _, flag := range s.call.Setup {
		if file, isSettings := strings.CutPrefix(flag, "--config-file="); isSettings {
			stack.Env = append(stack.Env, pulumicli.ConfigFileVariable+"="+file)
		}
	}
	return stack
}

// note gives the command the events of our preview, from which the Automation API makes its result. It would wait
// for those forever after a success, so without them it is told of a failure.
func (s *session) note(ctx context.Context, events []byte, failed bool) error {
	if err := deliver(ctx, s.call.EventLog, events); err != nil {
		return fmt.Errorf("giving the command the events of its preview: %w", err)
	}
	if !failed {
		s.code = 0
	}
	return nil
}

// end waits for the command. Its exit status does not count, since our preview is not the one that it asked for.
func (s *session) end() error {
	close(s.released)
	return <-s.ended
}

func (*session) Needs() host.Needs { return host.Needs{NoPlugins: true} }

var errOnlyOnePreview = errors.New("under `stateshim upgrade` the command may make one preview, and no other operation")

// writers are the commands that change a stack's state with no operation.
var writers = []string{
	"state", "cancel", "deployment", "stack import", "stack rename", "stack migrate", "stack change-secrets-provider",
	"stack remove", "stack rm", "stack delete",
}

func (s *session) Admit(ctx context.Context, a *host.Admission) error {
	command := a.Command
	if command == "stack" && len(a.Words) > 1 {
		command += " " + a.Words[1]
	}
	switch {
	case !slices.Contains(writers, command) && !a.ReachesProviders():
		return nil
	case a.Command != "preview" || a.Remote || s.hasAsked.Swap(true):
		return fmt.Errorf("%w, but it has called `pulumi %s`", errOnlyOnePreview, command)
	case a.IsDirect:
		return errors.New("the command is Pulumi itself; leave it out")
	}

	s.call = a.Plain()
	close(s.asked)
	select {
	case <-s.released:
		a.Answer(s.code)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Bypassed refuses a command whose plugins would have no stubs in our previews.
func (*session) Bypassed(b host.Bypass) error {
	if b.Name != "" {
		return nil
	}
	return fmt.Errorf("%s. Set that variable for `stateshim upgrade` instead", b.Cause)
}

// Provider hears only of a Pulumi that was called by its path, whose operation cannot be known.
func (*session) Provider(*host.Provider) error {
	return fmt.Errorf("%w. It must call the `pulumi` on PATH", errOnlyOnePreview)
}
