package host

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/host/home"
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

	home      *home.Home
	variables []string
}

// Set gives the command a variable, in the form NAME=VALUE.
func (a *Admission) Set(variable string) { a.variables = append(a.variables, variable) }

// WatchProgram stands in front of the command's language host. See [Needs].
func (a *Admission) WatchProgram() {
	if a.home.LanguagesOnDemand {
		a.Set(a.home.WithLanguages(a.Getenv("PATH")))
	}
}

// Providers lists those that have a stub.
func (a *Admission) Providers() []stub.Plugin {
	stubbed, _ := a.home.Providers()
	return stubbed
}

func (s *invocation) admitFromScript(ctx context.Context, raw stub.Call) ([]string, error) {
	variables, err := s.admit(ctx, call.Parse(raw))
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.refusals = append(s.refusals, err)
	}
	return variables, err
}

// admit prepares for one Pulumi command, or stops it. It returns the variables to set for it.
func (s *invocation) admit(ctx context.Context, c call.Call) ([]string, error) {
	a := &Admission{Call: c, Messages: s.Messages, home: s.home}
	a.State = sync.OnceValue(func() *export.Export {
		state, _ := c.StackNamed(c.Stack).State(ctx)
		return state
	})

	var err error
	switch hasOwnHome := filepath.Clean(c.Getenv("PULUMI_HOME")) != s.home.Dir(); {
	case hasOwnHome:
		a.variables = s.downloadsAsUserWants()
		if c.ReachesProviders() {
			err = s.checkBypasses([]Bypass{ownHome})
		}
	case c.ReachesProviders():
		err = s.installPlugins(ctx, a)
	case c.ManagesHome():
		a.variables = s.plainEnvironment(c)
	default:
		a.variables = s.downloadsAsUserWants()
		err = s.home.Refresh()
	}
	for _, i := range s.Interceptors {
		if err == nil {
			err = i.Admit(ctx, a)
		}
	}
	return a.variables, err
}

// plainEnvironment has the variables that take a command out of the run's home.
func (s *invocation) plainEnvironment(c call.Call) []string {
	return slices.Concat(s.home.RealEnvironment(c.Getenv("PATH")), s.downloadsAsUserWants())
}
