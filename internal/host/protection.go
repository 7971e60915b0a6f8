package host

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/layer/protect"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

// A protection ties each plugin to the Pulumi command that started it. Package protect needs that command's flags
// and stack.
type protection struct {
	protect.Run
	moves   *moves.Set
	anyCall atomic.Bool

	mu sync.Mutex
	// calls is by the value of stub.CallVariable, or by process ID for a command that no stub announced.
	calls map[string]protectedCall
	stops []func()
}

type protectedCall struct {
	args []string
	*protect.Command
}

func newProtection(set *moves.Set) *protection {
	return &protection{moves: set, calls: map[string]protectedCall{}}
}

func cannotProtect(cause, fix string) error {
	return fmt.Errorf("--protect cannot see every provider: %s. %s", cause, fix)
}

var errDynamic = cannotProtect("the stack uses a dynamic provider", "Use Pulumi's option protect in its place")

// protects reports whether a command must not reach a provider unseen. `pulumi do` calls one with no operation.
func (s *invocation) protects(c call) bool {
	return s.Protect && (c.isOperation() || c.command == "do")
}

// admitProtected is admit for a run that protects. It remembers an error, since a script may ignore that.
func (s *invocation) admitProtected(ctx context.Context, c call) ([]string, error) {
	p := s.protection
	p.anyCall.Store(true)
	if c.remote {
		return nil, p.Refuse(cannotProtect("the operation is remote", "Use stateshim in the remote job"))
	}
	variables, state, err := s.admitCall(ctx, c)
	if err != nil {
		return nil, p.Refuse(err)
	}
	if !s.protects(c) {
		return variables, nil
	}
	id, command := rand.Text(), p.newCommand(c, state)
	if state != nil && len(state.Resources) > 0 {
		if command.Admit(state.Resources[0].URN()) != nil {
			return nil, p.Err()
		}
		// Pulumi warns of a language host on PATH, so it gets one only if it must.
		if command.NeedsProgramEnd() && s.home.languagesOnDemand {
			variables = append(variables, s.home.withLanguages(c.getenv("PATH")))
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls[id] = protectedCall{c.Args, command}
	return append(variables, stub.CallVariable+"="+id), nil
}

// newCommand takes the state from before the command, or nil if that could not be read.
func (p *protection) newCommand(c call, state *export.Export) *protect.Command {
	previewOnly := c.command == "preview" || c.previewOnly
	return &protect.Command{
		Run: &p.Run, Replace: c.replace, Target: c.target, Exclude: c.exclude, Destroys: c.command == "destroy",
		Updates: c.command == "up" || c.command == "watch", PreviewOnly: previewOnly,
		PreviewsFirst: c.command == "up" && !c.skipPreview && !previewOnly,
		ReadState: func(urn resource.URN) (read protect.State, err error) {
			// A command that no stub announced has not been checked yet.
			if outside := routesOutsideHome(c); len(outside) > 0 {
				return read, cannotProtect(outside[0].cause, outside[0].fix)
			}
			if state == nil {
				if state, err = stateOf(c, urn); err != nil {
					return read, fmt.Errorf("--protect cannot read the stack: %w", err)
				}
			}
			return p.decode(state, c.runsProgram())
		},
	}
}

// stateOf reads the stack that a running command works on. Its flags may not say which one that is.
func stateOf(c call, urn resource.URN) (state *export.Export, err error) {
	if urn == "" {
		return readState(context.Background(), c.stackNamed(c.stack))
	}
	for _, name := range []string{c.stack, cmp.Or(c.stack, string(urn.Stack()))} {
		if state, err = readState(context.Background(), c.stackNamed(name)); err != nil {
			continue
		}
		if len(state.Resources) == 0 || state.Resources[0].URN().Stack() == urn.Stack() {
			return state, nil
		}
		err = fmt.Errorf("the export is not of stack %s; give the command --stack", urn.Stack())
	}
	return nil, err
}

func (p *protection) decode(state *export.Export, runsProgram bool) (read protect.State, err error) {
	var forgotten []resource.URN
	if p.moves != nil && runsProgram {
		if plan, err := moves.NewPlan(state, *p.moves); err == nil { // else no program gets to run
			read.Moved, forgotten = plan.URNs(), plan.Forgotten
		}
	}
	for _, r := range state.Resources {
		if providers.IsProviderType(r.Type()) && isDynamic(string(providers.GetProviderPackage(r.Type()))) {
			return read, errDynamic
		}
		header, err := r.Header()
		if err != nil {
			return read, err
		}
		if _, leaves := slices.BinarySearch(forgotten, header.URN); leaves && !header.Delete {
			header.RetainOnDelete = true // its entry goes with no Delete
		}
		read.Resources = append(read.Resources, header)
	}
	return read, nil
}

// commandOf finds the command that has started a plugin. One that was called by its path has no variable of its own,
// and may have inherited another's, so the process is asked too.
func (p *protection) commandOf(plugin stub.Report) *protect.Command {
	parent, err := callOfProcess(plugin.Parent)
	p.mu.Lock()
	defer p.mu.Unlock()
	if known, found := p.calls[plugin.Call]; found && (err != nil || slices.Equal(known.args, parent.Args)) {
		return known.Command
	}
	id := strconv.Itoa(plugin.Parent)
	if known, found := p.calls[id]; found && slices.Equal(known.args, parent.Args) {
		return known.Command
	}
	command := p.newCommand(parent, nil)
	if err != nil {
		command.ReadState = func(resource.URN) (protect.State, error) {
			return protect.State{}, errors.New("--protect cannot read this command's flags. Call `pulumi` from PATH")
		}
	}
	p.calls[id] = protectedCall{parent.Args, command}
	return command
}

func (p *protection) operationOf(plugin stub.Report) (*protect.Operation, error) {
	command := p.commandOf(plugin)
	// A destroy may drop entries from state before it makes any call.
	if command.Destroys && command.Admit("") != nil {
		return nil, p.Err()
	}
	return command.Operation(plugin.Engine), nil
}

// holdDeletes adds to the verdict on a program, which the engine gets before it starts to delete.
func (p *protection) holdDeletes(
	host stub.Report, req *pulumirpc.RunRequest, earlier func() error,
) (verdict func() error, err error) {
	command := p.commandOf(host)
	if req.GetDryRun() || !command.Updates {
		return earlier, nil
	}
	root := resource.NewURN(tokens.QName(req.GetStack()), tokens.PackageName(req.GetProject()), "",
		resource.RootStackType, req.GetProject())
	if err := command.Admit(root); err != nil || !command.NeedsProgramEnd() {
		return earlier, err
	}
	update := command.Operation(host.Engine)
	monitor, err := holdShutdown(req.GetMonitorAddress(), update.MayDelete, nil)
	if err != nil {
		return nil, err
	}
	req.MonitorAddress = monitor.Address()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stops = append(p.stops, monitor.Close)
	return func() error { return errors.Join(earlier(), update.ProgramEnded()) }, nil
}

func (p *protection) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, stop := range p.stops {
		stop()
	}
}
