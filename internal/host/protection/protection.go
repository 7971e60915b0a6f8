// Package protection is `stateshim run --protect` as an interceptor. It ties each plugin to the Pulumi command that
// started it, since package protect needs that command's flags and stack.
package protection

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/host/home"
	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/layer/protect"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

type interceptor struct {
	run     protect.Run
	moves   *moves.Set
	anyCall atomic.Bool

	mu sync.Mutex
	// calls is by the value of stub.CallVariable, or by process ID for a command that no stub announced.
	calls map[string]protectedCall
}

type protectedCall struct {
	args []string
	*protect.Command
}

// New stops any replacement or delete before it reaches a provider. The run then returns the causes as an error. set is
// the run's move file, or nil.
func New(set *moves.Set) host.Interceptor {
	return &interceptor{moves: set, calls: map[string]protectedCall{}}
}

func (*interceptor) Needs() host.Needs {
	return host.Needs{EveryProvider: true, DynamicProviders: true, LanguagesOnDemand: true}
}

func cannotProtect(cause, fix string) error {
	return fmt.Errorf("--protect cannot see every provider: %s. %s", cause, fix)
}

func (*interceptor) Bypassed(b host.Bypass) error { return cannotProtect(b.Cause, b.Fix) }

func (i *interceptor) Admit(_ context.Context, a *host.Admission) error {
	i.anyCall.Store(true)
	if a.Remote {
		return cannotProtect("the operation is remote", "Use stateshim in the remote job")
	}
	if !a.ReachesProviders() {
		return nil
	}

	state := a.State()
	command := i.newCommand(a.Call, state)
	if state != nil && len(state.Resources) > 0 {
		if command.Admit(state.Resources[0].URN()) != nil {
			return i.run.Err()
		}
		if command.NeedsProgramEnd() {
			a.WatchProgram()
		}
	}
	id := rand.Text()
	a.Set(stub.CallVariable + "=" + id)
	i.mu.Lock()
	defer i.mu.Unlock()
	i.calls[id] = protectedCall{a.Args, command}
	return nil
}

// commandOf finds the command that has started a plugin. One that was called by its path has no variable of its own,
// and may have inherited another's, so the process is asked too.
func (i *interceptor) commandOf(plugin stub.Report) *protect.Command {
	parent, err := call.OfProcess(plugin.Parent)
	i.mu.Lock()
	defer i.mu.Unlock()
	if known, found := i.calls[plugin.Call]; found && (err != nil || slices.Equal(known.args, parent.Args)) {
		return known.Command
	}
	id := strconv.Itoa(plugin.Parent)
	if known, found := i.calls[id]; found && slices.Equal(known.args, parent.Args) {
		return known.Command
	}
	command := i.newCommand(parent, nil)
	if err != nil {
		command.ReadState = func(resource.URN) (protect.State, error) {
			return protect.State{}, errors.New("--protect cannot read this command's flags. Call `pulumi` from PATH")
		}
	}
	i.calls[id] = protectedCall{parent.Args, command}
	return command
}

func (i *interceptor) Provider(p *host.Provider) error {
	command := i.commandOf(p.Plugin)
	// A destroy may drop entries from state before it makes any call.
	if command.Destroys && command.Admit("") != nil {
		return i.run.Err()
	}
	if home.IsDynamic(p.Plugin.Name) {
		// All dynamic resources have one type, so an equal ID is no sign of one object.
		p.InPlaceOfGuard = func(l *layer.Layer) pulumirpc.ResourceProviderServer { return l }
	}

	operation := command.Operation(p.Plugin.Engine)
	p.Above(func(shim grpc.UnaryServerInterceptor) grpc.UnaryServerInterceptor {
		return operation.InFrontOf(shim, p.Process)
	})
	// Below the delete guard, a Delete is one that would destroy an object.
	p.Below(func(req proto.Message) error {
		if doomed, is := req.(*pulumirpc.DeleteRequest); is {
			return operation.RefuseDelete(resource.URN(doomed.GetUrn()))
		}
		return nil
	})
	return nil
}

// Program adds to the verdict on a program, which the engine gets before it starts to delete.
func (i *interceptor) Program(_ context.Context, p *host.Program) error {
	command, req := i.commandOf(p.Host), p.Request
	if req.GetDryRun() || !command.Updates {
		return nil
	}
	root := resource.DefaultRootStackURN(tokens.QName(req.GetStack()), tokens.PackageName(req.GetProject()))
	if err := command.Admit(root); err != nil || !command.NeedsProgramEnd() {
		return err
	}
	update := command.Operation(p.Host.Engine)
	p.Judge(update.ProgramEnded)
	return p.HoldShutdown(update.MayDelete, nil)
}

func (i *interceptor) Finish(o host.Outcome) error {
	if o.Succeeded && !o.AnyProvider && !i.anyCall.Load() {
		return errors.New("no Pulumi command came through stateshim, so --protect did not apply. " + host.NothingCameThrough)
	}
	return i.run.Err()
}
