// Package aliases applies a move file to a running program. Each moved resource gets its old URN as an alias, and no
// state is edited. It does nothing for an entry that forgets or adopts.
package aliases

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

type interceptor struct {
	host.Passive
	set moves.Set

	mu sync.Mutex
	// engines holds the operations whose program has its aliases.
	engines map[string]bool
	// previewed holds the stacks that passed a preview.
	previewed map[string]bool
}

// Of returns the interceptor for a move file, which may be nil.
func Of(set *moves.Set) host.Interceptor {
	if set == nil {
		return host.Passive{}
	}
	return &interceptor{set: *set, engines: map[string]bool{}, previewed: map[string]bool{}}
}

func (*interceptor) Needs() host.Needs { return host.Needs{Languages: true} }

func cannotMove(err error) error { return fmt.Errorf("cannot apply the moves: %w", err) }

// Admit lists the moves, and stops a program that would not get its aliases.
func (i *interceptor) Admit(_ context.Context, a *host.Admission) error {
	switch {
	case !a.RunsProgram():
		return nil
	case a.Client != "" && !a.IsDirect:
		return cannotMove(errors.New("an inline program has no language host to stand in front of. Use `stateshim mv`"))
	case cmdutil.IsTruthy(a.Getenv("PULUMI_IGNORE_AMBIENT_PLUGINS")):
		return cannotMove(errors.New(
			"PULUMI_IGNORE_AMBIENT_PLUGINS hides the language host's stub. Unset it, or use `stateshim mv`"))
	case a.State() == nil:
		return nil
	}
	plan, err := i.plan(a.State(), a.Messages)
	if err != nil {
		return err
	}
	return checkTakesAliases(a.Call, plan)
}

// plan decides the moves in a state, and lists them after the entries that match nothing.
func (i *interceptor) plan(state *export.Export, messages *host.Messages) (*moves.Plan, error) {
	plan, err := moves.NewPlan(state, i.set)
	if err == nil {
		_, err = oldURNsOf(plan)
	}
	if err != nil {
		return nil, cannotMove(err)
	}
	var text strings.Builder
	for _, entry := range plan.Unmatched {
		fmt.Fprintln(&text, host.WarningPrefix+entry)
	}
	messages.Say(text.String() + plan.Describe())
	return plan, nil
}

// Program adds the transform, and keeps the engine from deleting what an entry has missed.
func (i *interceptor) Program(ctx context.Context, p *host.Program) error {
	stack := p.Stack()
	state, err := stack.State(ctx)
	if err != nil {
		return cannotMove(err)
	}
	plan, err := i.plan(state, p.Messages)
	if err != nil {
		return err
	}

	i.mu.Lock()
	defer i.mu.Unlock()
	missed := plan.MissedMoves()
	watch := newMissWatch(missed, !p.Request.GetDryRun() && !i.previewed[stack.Name])
	transform, err := newTransform(p.Request, plan, watch.see)
	if err != nil {
		return err
	}
	if len(transform.oldURNs) > 0 || len(missed) > 0 {
		stop, err := transform.register(ctx, p.Request.GetMonitorAddress())
		if err != nil {
			return cannotMove(err)
		}
		p.AtEnd(stop)
	}
	if len(missed) > 0 {
		if err := p.HoldShutdown(watch.verdict, transform.watchLast); err != nil {
			return err
		}
	}

	i.engines[p.Host.Engine] = true
	p.Judge(func() error {
		err := watch.verdict()
		i.mu.Lock()
		defer i.mu.Unlock()
		i.previewed[stack.Name] = err == nil
		return err
	})
	return nil
}

// Provider makes a provider refuse the resources of a program that did not come through a stub. The engine checks each
// resource before it creates that, and deletes only after all of them.
func (i *interceptor) Provider(p *host.Provider) error {
	p.Above(func(shim grpc.UnaryServerInterceptor) grpc.UnaryServerInterceptor {
		return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			if info.FullMethod == pulumirpc.ResourceProvider_Check_FullMethodName && !i.hasAliases(p.Plugin.Engine) {
				return nil, errors.New("stateshim cannot apply the moves: the program does not run in a language host " +
					"that stateshim stands in front of. Use `stateshim mv`")
			}
			return shim(ctx, req, info, next)
		}
	})
	return nil
}

func (i *interceptor) hasAliases(engine string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.engines[engine] || i.engines[""] // an inline program's engine is not known, but is the run's only one
}

// Finish fails a run whose moves met nothing that they could apply to.
func (i *interceptor) Finish(o host.Outcome) error {
	i.mu.Lock()
	defer i.mu.Unlock()
	switch {
	case !o.Succeeded || len(i.engines) > 0:
	case !o.AnyProvider:
		return errors.New("no program came through stateshim, so the moves were not applied. " + host.NothingCameThrough)
	default: // a refresh or a destroy
		o.Warn("no program ran, so the moves were not applied")
	}
	return nil
}
