package acme

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// advancedCluster was the type cluster, whose region is now in a list of specs. Upstream moves the state with
// MoveState, which the bridge never calls.
func advancedCluster() history {
	old := spec{attributes: named(attributes{"region": {Required: true}})}
	return succeeding("advanced_cluster", "cluster", old, spec{
		attributes: named(attributes{
			"specs": {Kind: adapter.ObjectList, Required: true, Block: attributes{"region": {Required: true}}},
		}),
		ported:    true,
		load:      regionIntoSpecs,
		framework: func(r *adapter.FrameworkResource) resource.Resource { return clusterResource{r, old.attributes} },
	})
}

func regionIntoSpecs(object cloud.Object) {
	if region, has := object["region"]; has {
		object["specs"] = []any{cloud.Object{"region": region}}
		delete(object, "region")
	}
}

type clusterResource struct {
	*adapter.FrameworkResource
	former attributes
}

func (r clusterResource) MoveState(context.Context) []resource.StateMover {
	source := adapter.Resource{Attributes: r.former}.FrameworkSchema()
	return []resource.StateMover{{
		SourceSchema: &source,
		StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
			if req.SourceTypeName == Name+"_cluster" && req.SourceState != nil {
				state := adapter.ObjectOf(req.SourceState.Raw)
				regionIntoSpecs(state)
				adapter.Store(ctx, &resp.TargetState, state, &resp.Diagnostics)
			}
		},
	}}
}

// ModifyPlan panics on state with no specs, which the schema requires.
func (clusterResource) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.State.Raw.IsNull() || req.Plan.Raw.IsNull() {
		return
	}
	from := objectsIn(adapter.ObjectOf(req.State.Raw), "specs")[0]["region"]
	if to := objectsIn(adapter.ObjectOf(req.Plan.Raw), "specs"); len(to) > 0 && to[0]["region"] != from {
		resp.Diagnostics.AddWarning(fmt.Sprint("the cluster leaves ", from), "")
	}
}
