// Package automation reaches a stack through an Automation API program. That program runs until it asks Pulumi for a
// preview, and waits there while stateshim makes a preview of its own.
package automation

import (
	"cmp"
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
	// afterwards is the first error of a later run once its preview was over. Previews take turns.
	afterwards error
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
	s := p.first
	if p.firstUsed.Swap(true) {
		var err error
		if s, err = startSession(ctx, p.args, p.first.project); err != nil {
			return pulumicli.Launch{}, err
		}
	}
	if s.call.Stack != p.first.call.Stack {
		err := fmt.Errorf("the command has previewed %q and then %q; it must preview one stack", p.first.call.Stack, s.call.Stack)
		return pulumicli.Launch{}, errors.Join(err, s.end())
	}
	done := func(events []byte, failed bool) error {
		err := s.note(ctx, events, failed)
		if s != p.first {
			p.afterwards = cmp.Or(p.afterwards, s.end())
		}
		return err
	}
	return pulumicli.Launch{Stack: s.stack(), Flags: s.call.Setup, Done: done}, nil
}

// Close lets the first run of the command go on. It fails if any run has tried another operation after its preview.
// That was refused, and has no bearing on the plan.
func (p *Program) Close() error { return cmp.Or(p.first.end(), p.afterwards) }
