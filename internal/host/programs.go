package host

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// programs applies a move file to each program that a language host runs.
type programs struct {
	set  moves.Set
	home *home
	say  func(text string)
	// forgets is false where a planner judges what the file forgets.
	forgets bool

	mu sync.Mutex
	// engines holds the operations whose program has its aliases.
	engines map[string]*forgetting
	// previewed holds the stacks that passed a preview.
	previewed map[string]bool
	// lastUpdates has what the latest update of each stack was to forget.
	lastUpdates map[string]*forgetting
	stops       []func()
}

func newPrograms(s *invocation) *programs {
	return &programs{
		set: *s.Moves, home: s.home, say: s.say, forgets: s.Planner == nil && s.Moves.Forgets(),
		engines: map[string]*forgetting{}, previewed: map[string]bool{}, lastUpdates: map[string]*forgetting{},
	}
}

// plan decides the moves in a state, and lists them after the entries that match nothing.
func (p *programs) plan(state *export.Export) (*moves.Plan, error) {
	plan, err := moves.NewPlan(state, p.set)
	if err == nil {
		_, err = oldURNsOf(plan)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot apply the moves: %w", err)
	}
	var text strings.Builder
	for _, entry := range plan.Warnings() {
		fmt.Fprintln(&text, warningPrefix+entry)
	}
	p.say(text.String() + plan.Describe())
	return plan, nil
}

// languageHandlers stand in front of a language host.
func (s *invocation) languageHandlers(r *relay.Relay, host stub.Report) map[string]relay.Handler {
	run := func(stream grpc.ServerStream) error {
		ctx, req, resp := stream.Context(), &pulumirpc.RunRequest{}, &pulumirpc.RunResponse{}
		if err := stream.RecvMsg(req); err != nil {
			return err
		}
		verdict, err := s.startProgram(ctx, host, req)
		if err != nil {
			return fmt.Errorf("stateshim: %w", err)
		}
		_, err = r.Call(ctx, req, resp)
		if finished := err == nil && resp.GetError() == "" && !resp.GetBail(); finished {
			err = verdict()
		}
		if err != nil {
			return err
		}
		return stream.SendMsg(resp)
	}
	return map[string]relay.Handler{pulumirpc.LanguageRuntime_Run_FullMethodName: run}
}

// startProgram gives a program that is about to run its aliases, and the planner's view of the engine.
func (s *invocation) startProgram(
	ctx context.Context, host stub.Report, req *pulumirpc.RunRequest,
) (verdict func() error, err error) {
	verdict = func() error { return nil }
	if s.programs != nil {
		verdict, err = s.programs.start(ctx, host, req)
	}
	if s.protection != nil && err == nil {
		verdict, err = s.protection.holdDeletes(host, req, verdict)
	}
	if s.Planner != nil {
		s.Planner.Started(req, host.Variables)
	}
	if s.monitors != nil && err == nil {
		err = s.monitors.redirect(&req.MonitorAddress)
	}
	return verdict, err
}

// start sets up one run of a program. verdict says whether the engine may go on to its deletes.
func (p *programs) start(
	ctx context.Context, host stub.Report, req *pulumirpc.RunRequest,
) (verdict func() error, err error) {
	stack := pulumicli.Stack{
		Name: req.GetStack(), CLI: p.home.cli, Dir: req.GetInfo().GetRootDirectory(),
		Env: slices.Concat(host.Variables, helperVariables),
	}
	if req.GetOrganization() != "" {
		stack.Name = path.Join(req.GetOrganization(), req.GetProject(), req.GetStack())
	}
	// Only now is it certain which stack this is, and that no other update changes it.
	state, err := readState(ctx, stack)
	if err != nil {
		return nil, fmt.Errorf("cannot apply the moves: %w", err)
	}
	plan, err := p.plan(state)
	if err != nil {
		return nil, err
	}
	remainder := plan.Remainder()
	transform, err := newAliases(req, plan, remainder)
	if err != nil {
		return nil, err
	}
	forgotten := &forgetting{}
	if p.forgets {
		program := call{Call: stub.Call{Dir: stack.Dir, Env: host.Variables}}
		if err := p.home.checkForgettable(plan, state, program); err != nil {
			return nil, err
		}
		forgotten = newForgetting(plan)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.forgets && !req.GetDryRun() {
		p.lastUpdates[stack.Name] = forgotten
	}
	missed := slices.Concat(plan.Strays(), remainder.Unforgotten)
	strays := &strayWatch{undeclared: missed, early: !req.GetDryRun() && !p.previewed[stack.Name]}
	transform.watch = func(urn, stored resource.URN) error {
		return errors.Join(strays.see(urn, stored), forgotten.see(urn, stored))
	}
	mayDelete := func() error {
		if err := strays.verdict(); err != nil {
			return err
		}
		return forgotten.end()
	}
	watches := len(missed) > 0 || len(forgotten.leavers) > 0
	if len(transform.oldURNs) > 0 || watches {
		stop, err := transform.register(ctx, req.GetMonitorAddress())
		if err != nil {
			return nil, fmt.Errorf("cannot apply the moves: %w", err)
		}
		p.stops = append(p.stops, stop)
	}
	if watches {
		monitor, err := holdShutdown(req.GetMonitorAddress(), mayDelete, transform.watchLast)
		if err != nil {
			return nil, err
		}
		req.MonitorAddress = monitor.Address()
		p.stops = append(p.stops, monitor.Close)
	}
	p.engines[host.Engine] = forgotten
	return func() error {
		err := mayDelete()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.previewed[stack.Name] = err == nil
		return err
	}, nil
}

// holdShutdown relays a resource monitor. Newer programs tell it that they are done before they exit, and
// the engine then starts to delete. That message is passed on only if verdict allows it. more may be nil.
func holdShutdown(
	address string, verdict func() error, more func(*relay.Relay) map[string]relay.Handler,
) (*relay.Relay, error) {
	monitor, err := relay.New(address)
	if err != nil {
		return nil, err
	}
	shutdown := func(stream grpc.ServerStream) error {
		if verdict() == nil {
			return monitor.Forward(stream, nil)
		}
		return stream.SendMsg(&emptypb.Empty{}) // the program exits, and the answer to Run gives the reason
	}
	handlers := map[string]relay.Handler{pulumirpc.ResourceMonitor_SignalAndWaitForShutdown_FullMethodName: shutdown}
	if more != nil {
		maps.Copy(handlers, more(monitor))
	}
	monitor.Serve(handlers)
	return monitor, nil
}

// requireAliases makes a provider refuse the resources of a program that did not come through a stub.
// The engine checks each resource before it creates that, and deletes only after all of them.
func (p *programs) requireAliases(handlers map[string]relay.Handler, engine string) {
	const method = pulumirpc.ResourceProvider_Check_FullMethodName
	check := handlers[method]
	handlers[method] = func(stream grpc.ServerStream) error {
		p.mu.Lock()
		_, aliased := p.engines[engine]
		p.mu.Unlock()
		if !aliased {
			return errors.New("stateshim cannot apply the moves: the program does not run in a language host " +
				"that stateshim stands in front of. Use `stateshim mv`")
		}
		return check(stream)
	}
}

func (p *programs) anyRan() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.engines) > 0
}

func (p *programs) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, stop := range p.stops {
		stop()
	}
}
