package released

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

// Unseen implements migrator.Blinkered. From state with no delta, a bridge drops what its schema lacks before the
// upgraders run. That matters if they come to another result with a delta.
func (u *Upgrader) Unseen(ctx context.Context, r migrator.Resource, diff migrator.Diff) []resource.PropertyKey {
	if r.Outputs.HasValue(bridgestate.DeltaKey) || u.isLinked.Load() {
		return nil
	}
	r = r.Plain()
	urn, stored := r.URN, r.State()
	if bridgestate.IsUnlabelled(stored.Outputs) || !bridgestate.IsBridged(stored.Inputs, stored.Outputs) {
		return nil
	}
	label, _ := bridgestate.Version(stored.Outputs) // Diff has accepted it
	if version, known := u.SchemaVersion(ctx, urn, stored); !known || label >= version {
		return nil
	}
	root, known := u.mapping(ctx, urn.Type()).resource(urn.Type())
	dropped := slices.DeleteFunc(stored.Outputs.StableKeys(), func(key resource.PropertyKey) bool {
		name, _ := root.field(string(key))
		return name != "" || bridgestate.IsReserved(key) || key == bridgestate.IDKey || value.IsBlank(stored.Outputs[key])
	})
	if !known || len(dropped) == 0 {
		return nil
	}
	inView := r
	inView.Outputs = u.Describe(ctx, urn.Type(), stored.Outputs)
	if inView.Outputs == nil || !u.makesADifference(ctx, r, inView, diff) {
		return nil
	}
	return dropped
}

// makesADifference reports whether the provider finds fewer changes, or more values, with all of the state in view.
func (u *Upgrader) makesADifference(ctx context.Context, plain, inView migrator.Resource, diff migrator.Diff) bool {
	better, err := u.diff(ctx, inView)
	if err != nil {
		return false
	}
	if len(value.Roots(rpc.DifferingKeys(better))) < len(value.Roots(diff.Differing)) {
		return true
	}
	without, isUsable := u.preview(ctx, plain)
	with, isUsableToo := u.preview(ctx, inView)
	return isUsable && isUsableToo && slices.ContainsFunc(value.VisiblyChangedKeys(without, with), func(key resource.PropertyKey) bool {
		return !value.IsBlank(with[key])
	})
}
