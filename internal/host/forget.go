package host

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/layer/protect"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

// A forgetting takes resources out of state in one operation. The engine deletes what the program no longer has, and
// those Deletes are kept from the provider.
type forgetting struct {
	// leavers is by stored URN, and inherited by the URN that a program would have.
	leavers, inherited map[resource.URN]moves.Leaver

	mu sync.Mutex
	// ended means that the program has registered everything, and none of the leavers.
	ended   bool
	stopped error
	// skipped has the leavers whose Delete has come.
	skipped map[resource.URN]bool
}

func newForgetting(plan *moves.Plan) *forgetting {
	f := &forgetting{
		leavers: map[resource.URN]moves.Leaver{}, inherited: map[resource.URN]moves.Leaver{},
		skipped: map[resource.URN]bool{},
	}
	for _, l := range plan.Leavers() {
		f.leavers[l.URN], f.inherited[l.Inherited] = l, l
	}
	return f
}

// cannotForget has the code of a call that changed nothing.
func cannotForget(urn resource.URN, where, why string) error {
	return status.Errorf(codes.FailedPrecondition, "%s: cannot forget %q: %s", where, urn, why)
}

const forgetWithMv = "; apply the file with `stateshim mv` first"

func (f *forgetting) stopAtDeclared(l moves.Leaver) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ended {
		return nil
	}
	f.stopped = cannotForget(l.URN, l.Where, "the program still has it; remove it there, or remove this entry")
	return f.stopped
}

// see refuses the registration of a leaver, under any name.
func (f *forgetting) see(urn, stored resource.URN) error {
	if l, leaves := f.leavers[stored]; leaves {
		return f.stopAtDeclared(l)
	}
	if l, leaves := f.inherited[urn]; leaves {
		return f.stopAtDeclared(l)
	}
	return nil
}

// end is for when the program has registered everything, which is before the engine deletes.
func (f *forgetting) end() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ended = f.stopped == nil
	return f.stopped
}

// read refuses a leaver that the program looks up, which is no registration. A refresh reads before the program
// starts, or after it has ended.
func (f *forgetting) read(req *pulumirpc.ReadRequest) error {
	urn := resource.URN(req.GetUrn())
	return f.see(urn, urn)
}

// skips reports whether a Delete is that of a leaver's object.
func (f *forgetting) skips(req *pulumirpc.DeleteRequest) (bool, error) {
	l, leaves := f.leavers[resource.URN(req.GetUrn())]
	id := resource.ID(req.GetId())
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case !leaves || slices.Contains(l.OldCopies, id):
		return false, nil
	case !f.ended:
		return false, cannotForget(l.URN, l.Where, "a delete-before-replace needs to delete it"+forgetWithMv)
	case id != l.ID && len(l.OldCopies) > 0:
		return false, cannotForget(l.URN, l.Where, "a refresh has changed its ID or that of an older copy"+forgetWithMv)
	}
	f.skipped[l.URN] = true
	return true, nil
}

// unforgotten lists the leavers whose Delete no update came to, as with --target or in a refresh.
func (p *programs) unforgotten() (urns []resource.URN) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.lastUpdates {
		f.mu.Lock()
		for urn, l := range f.leavers {
			if f.stopped == nil && protect.NeedsDelete(l.ResourceV3) && !f.skipped[urn] {
				urns = append(urns, urn)
			}
		}
		f.mu.Unlock()
	}
	slices.Sort(urns)
	return urns
}

// forgetInFrontOf returns an interceptor that applies `forget` to one engine's calls, and passes the rest on.
func (p *programs) forgetInFrontOf(shim grpc.UnaryServerInterceptor, engine string) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		p.mu.Lock()
		f := p.engines[engine]
		p.mu.Unlock()
		switch req := req.(type) {
		case *pulumirpc.ReadRequest:
			if f != nil {
				if err := f.read(req); err != nil {
					return nil, err
				}
			}
		case *pulumirpc.DeleteRequest:
			if f == nil {
				urn := resource.URN(req.GetUrn())
				if where, may := p.set.MayForget(urn, resource.ID(req.GetId())); may {
					return nil, cannotForget(urn, where, "this command runs no program"+forgetWithMv)
				}
			} else if skip, err := f.skips(req); skip || err != nil {
				return &emptypb.Empty{}, err
			}
		}
		return shim(ctx, req, info, next)
	}
}

// checkForgettable refuses a plan if the engine could remove a leaver, or what depends on it, in a way that no
// stub sees.
func (h *home) checkForgettable(plan *moves.Plan, state *export.Export, program call) error {
	leavers := map[resource.URN]moves.Leaver{}
	var err error
	for _, l := range plan.Leavers() {
		leavers[l.URN] = l
		if l.ViewOf != "" { // only its owner's provider can remove it
			err = errors.Join(err, cannotForget(l.URN, l.Where, "it is a view"+forgetWithMv))
		} else if l.Custom && !providers.IsProviderType(l.Type) && !h.standsInFor(l.Provider, state, program) {
			err = errors.Join(err, cannotForget(l.URN, l.Where, "its provider does not go through the shim"+forgetWithMv))
		}
	}
	for _, r := range plan.Stored() {
		_, leaves := leavers[r.URN]
		if l, with := leavers[r.DeletedWith]; with && !leaves {
			why := fmt.Sprintf("Pulumi would take %q for deleted with it", r.URN.Name())
			err = errors.Join(err, cannotForget(l.URN, l.Where, why+forgetWithMv))
		}
	}
	return err
}

// standsInFor reports whether the engine will reach a stored provider through a stub.
func (h *home) standsInFor(reference string, state *export.Export, program call) bool {
	ref, err := providers.ParseReference(reference)
	i := slices.IndexFunc(state.Resources, func(r *export.Resource) bool { return err == nil && r.URN() == ref.URN() })
	if i < 0 || filepath.Clean(program.getenv("PULUMI_HOME")) != h.dir() {
		return false
	}
	plugin, err := pluginOf(state.Resources[i])
	if err != nil || slices.ContainsFunc(routesOutsideHome(program), func(b bypass) bool { return b.name == plugin.Name }) {
		return false
	}
	stubbed, _ := h.providers()
	return plugin.Name == "pulumi" || slices.ContainsFunc(stubbed, func(p stub.Plugin) bool {
		version, err := semver.ParseTolerant(p.Version) // a binary on PATH has none, and serves every version
		return p.Name == plugin.Name && (err != nil || plugin.Version == nil || version.Equals(*plugin.Version))
	})
}
