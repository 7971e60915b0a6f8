package released

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
)

func diffRequest(r migrator.Resource) (*pulumirpc.DiffRequest, error) {
	req := &pulumirpc.DiffRequest{
		Id: r.ID, Urn: string(r.URN), Name: r.URN.Name(), Type: string(r.URN.Type()), IgnoreChanges: r.IgnoreChanges,
	}
	return req, rpc.Fields{&req.OldInputs: r.Inputs, &req.Olds: r.Outputs, &req.News: r.News}.Encode()
}

func (u *Upgrader) diff(ctx context.Context, r migrator.Resource) (*pulumirpc.DiffResponse, error) {
	req, err := diffRequest(r)
	if err != nil {
		return nil, err
	}
	return u.provider.Diff(ctx, req)
}

// preview returns the outputs of a previewed Update, with each set in its stored order. A provider that does
// not support previews would take the call for a real one.
func (u *Upgrader) preview(ctx context.Context, r migrator.Resource) (outputs resource.PropertyMap, usable bool) {
	req, err := diffRequest(r)
	if err != nil || !u.process.Previews.Load() {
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
	mayBeSet := func(path rule.Path) bool { return u.MayBeSet(ctx, r.URN.Type(), path) }
	return rule.KeepOrder(r.Outputs, outputs, mayBeSet), true
}
