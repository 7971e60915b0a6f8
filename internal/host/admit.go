package host

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/stack/export"
)

// An Admission is a Pulumi command that is about to start.
type Admission struct {
	call.Call
	*Messages
	// State gives the stack's state, which it reads once. That is nil if it cannot be read: the stack may not exist yet,
	// or not be chosen, and any real problem is the command's to report.
	State func() *export.Export

	// IsDirect means that it is the run's own command, and no call of a script.
	IsDirect bool

	run    *invocation
	answer stub.Answer
}

// Plain is the command as it would be outside the run.
func (a *Admission) Plain() call.Call {
	c := a.Call
	c.Env = slices.DeleteFunc(slices.Concat(c.Env, a.run.plainEnvironment(c)), func(entry string) bool {
		return strings.HasPrefix(entry, stub.Variable+"=")
	})
	return c
}

// Answer takes the place of a script's call. The script sees that exit status.
func (a *Admission) Answer(code int) { a.answer.Exit = &code }

// Set gives the command a variable, in the form NAME=VALUE.
func (a *Admission) Set(variable string) { a.answer.Env = append(a.answer.Env, variable) }

// WatchProgram stands in front of the command's language host. See [Needs].
func (a *Admission) WatchProgram() {
	if a.run.home.LanguagesOnDemand {
		a.Set(a.run.home.WithLanguages(a.Getenv("PATH")))
	}
}

// Providers lists those that have a stub.
func (a *Admission) Providers() []stub.Plugin {
	stubbed, _ := a.run.home.Providers()
	return stubbed
}

func (s *invocation) admitFromScript(ctx context.Context, raw stub.Call) (stub.Answer, error) {
	answer, err := s.admit(ctx, call.Parse(raw), false)
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.refusals = append(s.refusals, err)
	}
	return answer, err
}

// admit prepares for one Pulumi command, or stops it.
func (s *invocation) admit(ctx context.Context, c call.Call, isDirect bool) (stub.Answer, error) {
	a := &Admission{Call: c, Messages: s.Messages, IsDirect: isDirect, run: s}
	a.State = sync.OnceValue(func() *export.Export {
		state, _ := c.StackNamed(c.Stack).State(ctx)
		return state
	})

	var err error
	switch hasOwnHome := filepath.Clean(c.Getenv("PULUMI_HOME")) != s.home.Dir(); {
	case hasOwnHome:
		a.answer.Env = s.downloadsAsUserWants()
		if c.ReachesProviders() {
			err = s.checkBypasses([]Bypass{ownHome})
		}
	case c.ReachesProviders() && !s.needs.NoPlugins:
		err = s.installPlugins(ctx, a)
	case c.ManagesHome():
		a.answer.Env = s.plainEnvironment(c)
	default:
		a.answer.Env = s.downloadsAsUserWants()
		err = s.home.Refresh()
	}
	for _, i := range s.Interceptors {
		if err == nil {
			err = i.Admit(ctx, a)
		}
	}
	return a.answer, err
}

// plainEnvironment has the variables that take a command out of the run's home.
func (s *invocation) plainEnvironment(c call.Call) []string {
	return slices.Concat(s.home.RealEnvironment(c.Getenv("PATH")), s.downloadsAsUserWants())
}
