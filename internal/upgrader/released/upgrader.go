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
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/once"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// An Upgrader is the migrator.Upgrader of a released binary.
type Upgrader struct {
	migrator.None
	// Plans is for `stateshim upgrade`. It makes a preview for every resource, and not one for each shape of state, and
	// takes over a linked provider's state-only updates. Set it before the first call.
	Plans bool

	// Share, if set, gives the mapping that another process of the same package has loaded, or else calls load.
	Share func(load func() *Mapping) *Mapping

	// isLinked means that the binary has the shim inside, and migrates by itself.
	isLinked atomic.Bool

	provider pulumirpc.ResourceProviderServer
	process  *operation.Process

	mu       sync.Mutex
	versions map[tokens.Type]func() (int, bool)
	mappings once.Map[tokens.Package, Mapping]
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
		current:  map[uint64]bool{},
	}
}

// Upgrade implements migrator.Upgrader. The binary upgrades inside each call, so this only finds the ID.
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

// UpgradeUnchanged implements migrator.Upgrader.
func (u *Upgrader) UpgradeUnchanged(ctx context.Context, r migrator.Resource) (migrate.State, error) {
	if u.isLinked.Load() {
		return u.upgradeLinked(ctx, r)
	}
	outputs, err := u.upgradeByPreview(ctx, r.Plain())
	return migrate.State{Outputs: outputs}, err
}

// upgradeByPreview returns nil if there is nothing new. Where Diff finds no change, a previewed Update returns
// exactly the upgraded state, except for its schema version.
func (u *Upgrader) upgradeByPreview(ctx context.Context, r migrator.Resource) (resource.PropertyMap, error) {
	urn, stored := r.URN, r.State()
	meta, err := bridgestate.ReadMeta(stored.Outputs)
	if err != nil || !u.isBridged(ctx, urn, stored) {
		return nil, nil
	}
	label, _ := meta.Version() // Diff has accepted it
	version, known := u.SchemaVersion(ctx, urn, stored)
	// With no upgrader to run, only names and shapes can change, so one answer holds for all state of the same
	// shape.
	shape := u.shapeOf(urn.Type(), stored.Outputs)
	settled := known && label == version && !u.Plans
	if settled && u.isCurrent(shape) {
		return nil, nil
	}

	upgraded, usable := u.preview(ctx, r)
	nothingNew := len(value.VisiblyChangedKeys(stored.Outputs, upgraded)) == 0
	switch {
	case !usable && known && label < version:
		return nil, migrator.ErrNeedsRead
	case !usable:
		return nil, nil
	case nothingNew && (label >= version || len(value.VisiblyChangedKeys(upgraded, stored.Outputs)) == 0):
		u.markCurrent(shape, settled)
		return nil, nil
	case !known: // without the version, the upgraders would run again on the result
		return nil, migrator.ErrNeedsRead
	}
	// A preview of the Plugin Framework has no delta, and state with no label either would be of no known version.
	losesDelta := stored.Outputs.HasValue(bridgestate.DeltaKey) && !upgraded.HasValue(bridgestate.DeltaKey)
	if version > 0 || len(meta) > 0 || losesDelta {
		upgraded[bridgestate.MetaKey] = meta.WithVersion(version)
	}
	switch final := u.isFinal(ctx, r, upgraded); {
	case nothingNew && final:
		return nil, migrator.OnlyErases{Outputs: upgraded}
	case nothingNew:
		return nil, nil
	case !final:
		return nil, migrator.ErrNeedsRead
	}
	return upgraded, nil
}

// isFinal reports whether the provider leaves upgraded outputs as they are.
func (u *Upgrader) isFinal(ctx context.Context, r migrator.Resource, upgraded resource.PropertyMap) bool {
	r.Outputs = value.Plain(upgraded)
	if diff, err := u.diff(ctx, r); err != nil || diff.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE {
		return false
	}
	second, usable := u.preview(ctx, r)
	return usable && len(value.VisiblyChangedKeys(r.Outputs, second))+len(value.VisiblyChangedKeys(second, r.Outputs)) == 0
}
