package adapter

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// UpgradeState chains the upgraders itself, since the framework calls only one.
func (r *FrameworkResource) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	all := map[int64]resource.StateUpgrader{}
	for i, first := range r.described.Upgraders {
		chain := r.described.Upgraders[i:]
		prior := Resource{Attributes: first.Prior, Version: first.From, Framework: r.described.Framework}.FrameworkSchema()
		upgrade := func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			if r.described.Framework.Verbatim {
				text, err := r.upgradeJSON(chain, req.RawState.JSON)
				if err != nil {
					resp.Diagnostics.AddError("cannot upgrade", err.Error())
				}
				resp.DynamicValue = &tfprotov6.DynamicValue{JSON: text}
				return
			}
			state := ObjectOf(req.State.Raw)
			if !report(&resp.Diagnostics, r.upgrade(chain, state)) {
				Store(ctx, &resp.State, state, &resp.Diagnostics)
			}
		}
		all[int64(first.From)] = resource.StateUpgrader{PriorSchema: &prior, StateUpgrader: upgrade}
	}
	return all
}

func (r *FrameworkResource) upgrade(chain []Upgrader, state Object) error {
	for _, u := range chain {
		if err := u.Upgrade(state, r.client); err != nil {
			return err
		}
	}
	return nil
}

func (r *FrameworkResource) upgradeJSON(chain []Upgrader, text []byte) ([]byte, error) {
	var state Object
	if err := json.Unmarshal(text, &state); err != nil {
		return nil, err
	}
	if err := r.upgrade(chain, state); err != nil {
		return nil, err
	}
	return json.Marshal(state)
}
