// Package released gets upgraded state from a bridged provider's released binary, whose upgraders cannot be
// called. It uses only calls that change nothing and read no resource.
package released

import (
	"context"
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migration"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// An Upgrader is the migration.Upgrader of a released binary.
type Upgrader struct {
	migration.None
	// Linked means that the binary has the shim inside, and migrates by itself.
	Linked atomic.Bool
	// AsksOfEach makes a preview for every resource, and not one for each shape of state. Set it before the first call.
	AsksOfEach bool

	provider pulumirpc.ResourceProviderServer
	process  *operation.Process

	mu       sync.Mutex
	versions map[tokens.Type]func() (int, bool)
	mappings map[string]func() *mapping // by package
	// current caches the shapes of state that needed no upgrade: they had the provider's schema version, and a
	// preview left them unchanged.
	current map[uint64]bool
	// skipsUnlabelled has the SDKv2 types that have not been warned of; see warnUnlabelled.
	skipsUnlabelled sync.Map
	// announced is by URN.
	announced map[string]announcement
	seed      maphash.Seed
}

// New makes the upgrader for a process. provider leads straight to the binary.
func New(provider pulumirpc.ResourceProviderServer, process *operation.Process) *Upgrader {
	return &Upgrader{
		provider: provider, process: process, seed: maphash.MakeSeed(), announced: map[string]announcement{},
		versions: map[tokens.Type]func() (int, bool){},
		mappings: map[string]func() *mapping{},
		current:  map[uint64]bool{},
	}
}

// Upgrade implements migration.Upgrader. The binary upgrades inside each call, so this only finds the ID.
func (u *Upgrader) Upgrade(ctx context.Context, urn resource.URN, _, state migrate.State) (migrate.State, error) {
	u.warnUnlabelled(ctx, urn, state)
	id := resource.ID(bridgestate.IDOf(urn.Type(), state.Outputs))
	hasID := !bridgestate.IsPlaceholder(string(id)) && !bridgestate.IsPlaceholder(string(state.ID))
	if hasID && id != state.ID && u.isBridged(ctx, urn, state) {
		return migrate.State{ID: id}, nil
	}
	return migrate.State{ID: state.ID}, nil
}

func (u *Upgrader) isBridged(ctx context.Context, urn resource.URN, state migrate.State) bool {
	if bridgestate.IsBridged(state.Inputs, state.Outputs) {
		return true
	}
	_, answers := u.SchemaVersion(ctx, urn, state)
	return answers
}

// UpgradeUnchanged implements migration.Upgrader.
func (u *Upgrader) UpgradeUnchanged(ctx context.Context, req *pulumirpc.DiffRequest) (migrate.State, error) {
	if u.Linked.Load() {
		return u.upgradeLinked(ctx, req)
	}
	outputs, err := u.upgradeByPreview(ctx, req)
	return migrate.State{Outputs: outputs}, err
}

// upgradeByPreview returns nil if there is nothing new. Where Diff finds no change, a previewed Update returns
// exactly the upgraded state, except for its schema version.
func (u *Upgrader) upgradeByPreview(ctx context.Context, req *pulumirpc.DiffRequest) (resource.PropertyMap, error) {
	req = rpc.Copy(req)
	req.Olds, req.OldInputs, req.News = secrets.Strip(req.Olds), secrets.Strip(req.OldInputs), secrets.Strip(req.News)
	urn, stored := resource.URN(req.GetUrn()), migrate.State{ID: resource.ID(req.GetId())}
	stored.Inputs, _ = rpc.Decode(req.GetOldInputs()) // the shim has decoded both already
	stored.Outputs, _ = rpc.Decode(req.GetOlds())
	meta, err := bridgestate.ReadMeta(stored.Outputs)
	if err != nil || !u.isBridged(ctx, urn, stored) {
		return nil, nil
	}
	label, _ := meta.Version() // Diff has accepted it
	version, known := u.SchemaVersion(ctx, urn, stored)
	// With no upgrader to run, only names and shapes can change, so one answer holds for all state of the same
	// shape.
	shape, settled := u.shapeOf(urn.Type(), stored.Outputs), known && label == version && !u.AsksOfEach
	if settled && u.isCurrent(shape) {
		return nil, nil
	}

	upgraded, usable := u.preview(ctx, req, stored.Outputs)
	nothingNew := len(value.NewsKeys(stored.Outputs, upgraded)) == 0
	switch {
	case !usable && known && label < version:
		return nil, migration.ErrNeedsRead
	case !usable:
		return nil, nil
	case nothingNew && (label >= version || len(value.NewsKeys(upgraded, stored.Outputs)) == 0):
		u.markCurrent(shape, settled)
		return nil, nil
	case !known: // without the version, the upgraders would run again on the result
		return nil, migration.ErrNeedsRead
	}
	// A preview of the Plugin Framework has no delta, and state with no label either would be of no known version.
	losesDelta := stored.Outputs.HasValue(bridgestate.DeltaKey) && !upgraded.HasValue(bridgestate.DeltaKey)
	if version > 0 || len(meta) > 0 || losesDelta {
		upgraded[bridgestate.MetaKey] = meta.WithVersion(version)
	}
	switch final := u.isFinal(ctx, req, upgraded); {
	case nothingNew && final:
		return nil, migration.OnlyErases{Outputs: upgraded}
	case nothingNew:
		return nil, nil
	case !final:
		return nil, migration.ErrNeedsRead
	}
	return upgraded, nil
}

// preview returns the outputs of a previewed Update, with each set in its stored order. A provider that does
// not support previews would take the call for a real one.
func (u *Upgrader) preview(
	ctx context.Context, req *pulumirpc.DiffRequest, stored resource.PropertyMap,
) (outputs resource.PropertyMap, usable bool) {
	if !u.process.Previews.Load() {
		return nil, false
	}
	resp, err := u.provider.Update(ctx, rpc.AsUpdate(req))
	if err != nil {
		return nil, false
	}
	outputs, err = rpc.Decode(resp.GetProperties())
	if err != nil || len(outputs) == 0 || outputs.ContainsUnknowns() {
		return nil, false
	}
	token := resource.URN(req.GetUrn()).Type()
	return rule.KeepOrder(stored, outputs, func(path rule.Path) bool { return u.MayBeSet(ctx, token, path) }), true
}

// isFinal reports whether the provider leaves upgraded outputs as they are.
func (u *Upgrader) isFinal(ctx context.Context, req *pulumirpc.DiffRequest, upgraded resource.PropertyMap) bool {
	again, plain := rpc.Copy(req), value.Plain(upgraded)
	if (rpc.Fields{&again.Olds: plain}).Encode() != nil {
		return false
	}
	if diff, err := u.provider.Diff(ctx, again); err != nil || diff.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE {
		return false
	}
	second, usable := u.preview(ctx, again, plain)
	return usable && len(value.NewsKeys(plain, second))+len(value.NewsKeys(second, plain)) == 0
}
