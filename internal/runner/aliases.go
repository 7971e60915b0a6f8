package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/relay"
)

// A MoveSource works out, from a stack export, the new URN of each resource that moves.
type MoveSource func(export []byte) (map[resource.URN]resource.URN, error)

// aliases stands between the program and the engine's resource monitor, and gives each resource that
// has moved its old URN as an alias.
type aliases struct {
	invocation *invocation

	mu       sync.Mutex
	monitors map[string]*relay.Relay // by the engine's address
	program  *program                // the one that started last
}

// A program is one run of the user's code.
type program struct {
	stack   tokens.QName
	project tokens.PackageName
	oldURNs map[resource.URN]resource.URN
}

func (a *aliases) languageHandlers(r *relay.Relay) map[string]relay.Handler {
	return map[string]relay.Handler{
		pulumirpc.LanguageRuntime_Run_FullMethodName: relay.Edit(r, func(ctx context.Context, req *pulumirpc.RunRequest) error {
			oldURNs, err := a.plan(ctx, req)
			if err != nil {
				return fmt.Errorf("stateshim cannot apply the moves: %w", err)
			}
			a.mu.Lock()
			a.program = &program{tokens.QName(req.GetStack()), tokens.PackageName(req.GetProject()), oldURNs}
			a.mu.Unlock()
			return a.redirect(&req.MonitorAddress)
		}),
	}
}

// plan reads the stack, since a pattern can only be matched against old names.
func (a *aliases) plan(ctx context.Context, req *pulumirpc.RunRequest) (map[resource.URN]resource.URN, error) {
	stack := req.GetStack()
	if req.GetOrganization() != "" {
		stack = path.Join(req.GetOrganization(), req.GetProject(), stack)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, a.invocation.cli(), "stack", "export", "--non-interactive", "--stack="+stack, "--cwd="+req.GetInfo().GetRootDirectory())
	cmd.Stderr = &stderr
	export, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("`pulumi stack export` failed: %w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	moves, err := a.invocation.Moves(export)
	if err != nil {
		return nil, err
	}
	oldURNs := make(map[resource.URN]resource.URN, len(moves))
	for from, to := range moves {
		// The engine matches a resource's own URN before its aliases.
		if _, vacated := moves[to]; vacated {
			err = errors.Join(err, fmt.Errorf("%s is to take a name that another resource gives up, which an alias cannot do; use `stateshim mv`", from))
		}
		oldURNs[to] = from
	}
	return oldURNs, err
}

// redirect replaces the address of a resource monitor by that of its relay.
func (a *aliases) redirect(address *string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.program == nil {
		return errors.New("stateshim cannot apply the moves: the program does not run in a language host that it stands in front of")
	}
	r := a.monitors[*address]
	if r == nil {
		var err error
		if r, err = relay.New(*address); err != nil {
			return err
		}
		r.Serve(map[string]relay.Handler{pulumirpc.ResourceMonitor_RegisterResource_FullMethodName: relay.Edit(r, a.program.addAlias)})
		a.monitors[*address] = r
	}
	*address = r.Address()
	return nil
}

func (p *program) addAlias(_ context.Context, req *pulumirpc.RegisterResourceRequest) error {
	var parentType tokens.Type
	if parent := resource.URN(req.GetParent()); parent.IsValid() && parent.QualifiedType() != resource.RootStackType {
		parentType = parent.QualifiedType()
	}
	if old, moved := p.oldURNs[resource.NewURN(p.stack, p.project, parentType, tokens.Type(req.GetType()), req.GetName())]; moved {
		req.AliasURNs = append(req.AliasURNs, string(old))
	}
	return nil
}

func (a *aliases) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.program == nil {
		a.invocation.warn("no program ran through stateshim, so the moves were not applied")
	}
	for _, r := range a.monitors {
		r.Close()
	}
}
