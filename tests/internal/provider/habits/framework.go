package habits

import (
	"context"
	"encoding/json"
	"errors"
	"math/big"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

type frameworkProvider struct{ backends []backend }

func (frameworkProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = Name
}

func (frameworkProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (frameworkProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p frameworkProvider) Resources(context.Context) []func() resource.Resource {
	var all []func() resource.Resource
	for _, b := range p.backends {
		all = append(all, func() resource.Resource { return frameworkResource{b} })
	}
	return all
}

type frameworkResource struct{ backend }

func (r frameworkResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.upstreamName()
}

func (r frameworkResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = frameworkSchema(r.backend, r.schemaVersion())
}

func (r frameworkResource) ModifyPlan(
	_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	report(&resp.Diagnostics, r.vetSize(objectOf(req.State.Raw)["size"], objectOf(req.Plan.Raw)["size"]))
}

func (r frameworkResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	state, err := r.create(objectOf(req.Plan.Raw))
	report(&resp.Diagnostics, store(ctx, &resp.State, state, err))
}

func (r frameworkResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state, err := r.read(objectOf(req.State.Raw))
	report(&resp.Diagnostics, store(ctx, &resp.State, state, err))
}

func (r frameworkResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	state, err := r.update(objectOf(req.State.Raw), objectOf(req.Plan.Raw))
	report(&resp.Diagnostics, store(ctx, &resp.State, state, err))
}

func (r frameworkResource) Delete(_ context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	report(&resp.Diagnostics, r.delete(objectOf(req.State.Raw)))
}

// UpgradeState gives each version an upgrader that goes all the way, since the framework calls only one.
func (r frameworkResource) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	all := map[int64]resource.StateUpgrader{}
	for first := range r.schemaVersion() {
		prior := frameworkSchema(r.prior(), first)
		upgrade := func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			state := objectOf(req.State.Raw)
			var err error
			for from := first; from < r.schemaVersion(); from++ {
				err = errors.Join(err, r.upgrade(from, state))
			}
			report(&resp.Diagnostics, store(ctx, &resp.State, state, err))
		}
		all[int64(first)] = resource.StateUpgrader{PriorSchema: &prior, StateUpgrader: upgrade}
	}
	return all
}

// store keeps the result of a call, unless the call failed. No state means that the object is gone.
func store(ctx context.Context, into *tfsdk.State, state cloud.Object, callErr error) error {
	data, err := json.Marshal(state)
	if err := errors.Join(callErr, err); err != nil {
		return err
	}
	into.Raw, err = tfprotov6.RawState{JSON: data}.Unmarshal(into.Schema.Type().TerraformType(ctx))
	return err
}

func report(diagnostics *diag.Diagnostics, err error) {
	if err != nil {
		diagnostics.AddError(err.Error(), "")
	}
}

// objectOf leaves out what is null or unknown.
func objectOf(v tftypes.Value) cloud.Object {
	var fields map[string]tftypes.Value
	_ = v.As(&fields) // the state before a create has no fields
	object := cloud.Object{}
	for name, value := range fields {
		if value.IsFullyKnown() && !value.IsNull() {
			object[name] = plain(value)
		}
	}
	return object
}

func plain(v tftypes.Value) any {
	var (
		word   string
		amount big.Float
		set    []tftypes.Value
	)
	if v.As(&word) == nil {
		return word
	}
	if v.As(&amount) == nil {
		size, _ := amount.Float64()
		return size
	}
	_ = v.As(&set) // no attribute has another shape
	items := make([]any, len(set))
	for i, item := range set {
		items[i] = plain(item)
	}
	return items
}
