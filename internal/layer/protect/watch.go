package protect

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/operation/replacement"
	"github.com/stateshim/stateshim/internal/rpc"
)

// An Operation is one preview, update, refresh or destroy, as all its providers see it.
type Operation struct {
	command *Command

	mu      sync.Mutex
	records map[resource.URN]record
	// ids holds the IDs that a resource of the program has been diffed with or created with.
	ids map[string]bool
}

// A record is what the engine's calls have shown of one resource.
type record struct {
	// checked means that the program declares it, and existed that the engine has matched it with stored state.
	checked, existed bool
	// gone means that a refresh has not found its object, so the engine has dropped it.
	gone bool
	// refreshedID is the ID that a refresh has given it.
	refreshedID string
	// diffed means that a Diff has followed its Check. change is set if that may have found one.
	diffed bool
	change *change
	// program is the inputs of its Check, until the Diff.
	program *structpb.Struct
	// replaced is set once it is known to be, so that a Create or a Delete can give the cause.
	replaced *finding
}

func (o *Operation) record(urn resource.URN) record {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.records[urn]
}

func (o *Operation) edit(urn resource.URN, edit func(*record)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	r := o.records[urn]
	edit(&r)
	o.records[urn] = r
}

// A watcher sees the engine's calls to one provider process.
type watcher struct {
	*Operation
	process *operation.Process
	// seesSecrets means that the engine sends secret marks.
	seesSecrets atomic.Bool
}

// InFrontOf returns an interceptor that stops replacements, and passes other calls on to a process's shim. It lets
// Deletes through, for the delete guard to judge. Those that come out below are for [Operation.RefuseDelete].
func (o *Operation) InFrontOf(shim grpc.UnaryServerInterceptor, p *operation.Process) grpc.UnaryServerInterceptor {
	w := &watcher{Operation: o, process: p}
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		if err := w.before(ctx, info.FullMethod, req); err != nil {
			return nil, err
		}
		resp, err := shim(ctx, req, info, next)
		if err == nil {
			err = w.after(info.FullMethod, req, resp)
		}
		return resp, err
	}
}

func (w *watcher) before(ctx context.Context, method string, req any) error {
	var urn resource.URN
	if about, is := req.(interface{ GetUrn() string }); is {
		urn = resource.URN(about.GetUrn())
	}
	if !urn.IsValid() {
		return nil
	}
	if err := w.command.Admit(urn); err != nil {
		return err
	}
	switch req := req.(type) {
	case *pulumirpc.CheckRequest:
		if method == pulumirpc.ResourceProvider_CheckConfig_FullMethodName {
			if f, forced := w.command.forced(urn); forced {
				return w.command.Run.stop(f)
			}
			return nil
		}
		return w.check(ctx, urn, req)
	case *pulumirpc.CreateRequest:
		if f, replaces := w.replacedByCreate(ctx, urn); replaces && (!req.GetPreview() || w.command.PreviewOnly) {
			return w.command.Run.stop(f)
		}
	}
	return nil
}

// check stops a replacement at its Check. That is before its hooks, and before a delete-before-replace takes
// dependents out of state. A preview may show a replacement only because a value is not known yet, so in doubt it
// is left to the update that follows.
func (w *watcher) check(ctx context.Context, urn resource.URN, req *pulumirpc.CheckRequest) error {
	last, r := w.command.hasLastWord(w.Operation), w.record(urn)
	hasOlds := len(req.GetOlds().GetFields()) > 0
	if f, forced := w.command.forced(urn); forced && !hasOlds && !r.gone {
		return w.command.Run.stop(f)
	}
	if hasOlds || !r.existed || r.diffed && r.change == nil {
		w.edit(urn, func(r *record) {
			*r = record{checked: true, existed: hasOlds || r.existed, gone: r.gone, program: req.GetNews()}
		})
		return nil
	}
	f := w.explain(ctx, urn, r)
	if certain := r.change != nil && !hasUnknowns(r.change.req.GetNews()); certain || last {
		return w.command.Run.stop(f)
	}
	w.edit(urn, func(r *record) { r.replaced = &f })
	return nil
}

// replacedByCreate reports whether a Create is part of a replacement.
func (w *watcher) replacedByCreate(ctx context.Context, urn resource.URN) (finding, bool) {
	r := w.record(urn)
	_, stored := w.command.byURN[urn]
	switch {
	case r.replaced != nil:
		return *r.replaced, true
	case r.existed || stored && !r.gone:
		return w.explain(ctx, urn, r), true
	case stored:
		return finding{}, false
	}
	return w.forcedUnderAlias(urn)
}

func (w *watcher) after(method string, req, resp any) error {
	switch resp := resp.(type) {
	case *pulumirpc.ProviderHandshakeResponse:
		w.seesSecrets.Store(resp.GetAcceptSecrets())
	case *pulumirpc.ConfigureResponse:
		w.seesSecrets.Store(w.seesSecrets.Load() || resp.GetAcceptSecrets())
	case *pulumirpc.ReadResponse:
		if resp.GetId() == "" {
			w.foundNothing(req.(*pulumirpc.ReadRequest))
			return nil
		}
		return w.found(req.(*pulumirpc.ReadRequest), resp.GetId())
	case *pulumirpc.CreateResponse:
		w.edit(resource.URN(req.(*pulumirpc.CreateRequest).GetUrn()), func(r *record) {
			r.program, w.ids[resp.GetId()] = nil, true
		})
	case *pulumirpc.DiffResponse:
		diff := req.(*pulumirpc.DiffRequest)
		if method == pulumirpc.ResourceProvider_DiffConfig_FullMethodName {
			return w.diffedConfig(diff, resp)
		}
		w.diffed(diff, resp)
	}
	return nil
}

// foundNothing notes an object that is gone. A refresh reads a moved resource under its old URN, and an old copy
// that awaits deletion under that of its replacement.
func (w *watcher) foundNothing(req *pulumirpc.ReadRequest) {
	urn := resource.URN(req.GetUrn())
	urn = cmp.Or(w.command.moved[urn], urn)
	if string(w.command.byURN[urn].ID) == req.GetId() {
		w.edit(urn, func(r *record) { r.gone = true })
	}
}

// found stops an import or a lookup that would take the place of a stored object. The engine stores it at once,
// with no Check before and no Create. Only a refresh sends stored inputs.
func (w *watcher) found(req *pulumirpc.ReadRequest, id string) error {
	urn := resource.URN(req.GetUrn())
	urn = cmp.Or(w.command.moved[urn], urn)
	stored, r := w.command.byURN[urn], w.record(urn)
	isStored := func(id string) bool { return id == string(stored.ID) || id == r.refreshedID }
	switch {
	case isStored(req.GetId()):
		w.edit(urn, func(r *record) { r.refreshedID = id })
	case !hasObject(stored) || stored.External || r.gone || isStored(id) || len(req.GetInputs().GetFields()) > 0:
	case string(urn) != req.GetUrn(): // the name that a move has freed
	case !slices.Contains(w.command.oldCopies[urn], resource.ID(req.GetId())):
		return w.command.Run.stop(replaced(urn, replacement.AnotherObject, undo))
	}
	return nil
}

func (w *watcher) diffed(req *pulumirpc.DiffRequest, resp *pulumirpc.DiffResponse) {
	w.edit(resource.URN(req.GetUrn()), func(r *record) {
		if !r.checked {
			return // a refresh, or the search for dependents
		}
		r.existed, r.diffed, r.change, w.ids[req.GetId()] = true, true, nil, true
		if resp.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE {
			r.change = &change{program: r.program, req: req, resp: resp}
		}
		r.program = nil
	})
}

// diffedConfig stops a provider's replacement before the engine stores the new config. After that the engine would
// no longer see that the resources have the old one.
func (w *watcher) diffedConfig(req *pulumirpc.DiffRequest, resp *pulumirpc.DiffResponse) error {
	keys := rpc.ReplacingKeys(resp)
	if len(keys) == 0 || w.command.PreviewsFirst && hasUnknowns(req.GetNews()) {
		return nil
	}
	return w.command.Run.stop(providerReplacement(resource.URN(req.GetUrn()), keys))
}

func hasUnknowns(inputs *structpb.Struct) bool {
	decoded, _ := rpc.Decode(inputs) // the shim refuses what it cannot read
	return decoded.ContainsUnknowns()
}
