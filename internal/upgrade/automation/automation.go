// Package automation reaches a stack through an Automation API program. That program runs until it asks Pulumi for a
// preview, and waits there while stateshim makes a preview of its own.
package automation

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// A Program is a command that previews one stack.
type Program struct {
	args []string
	// first is the run that has shown where the stack is. It waits until Close, since its workspace may end with it.
	first     *session
	firstUsed atomic.Bool
}

// Start runs the command up to its preview. Call Close afterwards.
func Start(ctx context.Context, args []string, project pulumicli.Stack) (*Program, error) {
	first, err := startSession(ctx, args, project)
	if err != nil {
		return nil, err
	}
	return &Program{args: args, first: first}, nil
}

// Stack is the one that the command previews. Each of its previews runs the command.
func (p *Program) Stack() pulumicli.Stack {
	stack := p.first.stack()
	stack.Launch = p.launch
	return stack
}

func (p *Program) launch(ctx context.Context) (pulumicli.Launch, error) {
	s, done := p.first, p.first.note
	if p.firstUsed.Swap(true) {
		var err error
		if s, err = startSession(ctx, p.args, p.first.project); err != nil {
			return pulumicli.Launch{}, err
		}
		done = func(events []byte, failed bool) error { return errors.Join(s.note(events, failed), s.end()) }
	}
	if s.call.Stack != p.first.call.Stack {
		err := fmt.Errorf("the command has previewed %q and then %q; it must preview one stack", p.first.call.Stack, s.call.Stack)
		return pulumicli.Launch{}, errors.Join(err, s.end())
	}
	return pulumicli.Launch{Stack: s.stack(), Flags: s.call.Setup, Done: done}, nil
}

// Close lets the first run of the command go on. It fails if that then tries another operation.
func (p *Program) Close() error { return p.first.end() }
