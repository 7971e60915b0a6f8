package released

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// Unseen implements migration.Blinkered. From state with no delta, a bridge drops what its schema lacks before the
// upgraders run. That matters if they come to another result with a delta.
func (u *Upgrader) Unseen(ctx context.Context, req *pulumirpc.DiffRequest, diff *pulumirpc.DiffResponse) []resource.PropertyKey {
	urn := resource.URN(req.GetUrn())
	if _, hasDelta := req.GetOlds().GetFields()[string(bridgestate.DeltaKey)]; hasDelta || u.Linked.Load() {
		return nil
	}
	req = rpc.Copy(req)
	req.Olds, req.OldInputs, req.News = secrets.Strip(req.Olds), secrets.Strip(req.OldInputs), secrets.Strip(req.News)
	stored := migrate.State{ID: resource.ID(req.GetId())}
	stored.Inputs, _ = rpc.Decode(req.GetOldInputs()) // the shim has decoded both already
	stored.Outputs, _ = rpc.Decode(req.GetOlds())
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
	inView := rpc.Copy(req)
	described := u.Describe(ctx, urn.Type(), stored.Outputs)
	if described == nil || (rpc.Fields{&inView.Olds: described}).Encode() != nil || !u.makesADifference(ctx, req, inView, diff) {
		return nil
	}
	return dropped
}

// makesADifference reports whether the provider finds fewer changes, or more values, with all of the state in view.
func (u *Upgrader) makesADifference(ctx context.Context, plain, inView *pulumirpc.DiffRequest, diff *pulumirpc.DiffResponse) bool {
	better, err := u.provider.Diff(ctx, inView)
	if err != nil {
		return false
	}
	if len(rpc.Roots(rpc.DifferingKeys(better))) < len(rpc.Roots(rpc.DifferingKeys(diff))) {
		return true
	}
	without, isUsable := u.preview(ctx, plain, nil)
	with, isUsableToo := u.preview(ctx, inView, nil)
	return isUsable && isUsableToo && slices.ContainsFunc(value.NewsKeys(without, with), func(key resource.PropertyKey) bool {
		return !value.IsBlank(with[key])
	})
}
