package synthetic

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

type frameworkProvider struct{ resource *Resource }

func (frameworkProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "synthetic"
}

func (frameworkProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (frameworkProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (frameworkProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p frameworkProvider) Resources(context.Context) []func() resource.Resource {
	if p.resource == nil {
		return nil
	}
	return []func() resource.Resource{func() resource.Resource { return frameworkResource{p.resource} }}
}

type frameworkResource struct{ *Resource }

func (frameworkResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = TypeName
}

func (r frameworkResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = *r.frameworkSchema(r.version())
}

func (frameworkResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics = resp.State.SetAttribute(ctx, path.Root("id"), ID)
}

func (r frameworkResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	for name, text := range r.Found {
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(name), text)...)
	}
}

func (r frameworkResource) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.Writes++
	resp.State.Raw = req.Plan.Raw
}

func (r frameworkResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {
	r.Writes++
}

// UpgradeState chains the steps itself, since each of the framework's upgraders must reach the current version.
func (r frameworkResource) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	upgraders := map[int64]resource.StateUpgrader{}
	for from := range r.version() {
		upgraders[int64(from)] = resource.StateUpgrader{
			PriorSchema: r.frameworkSchema(from),
			StateUpgrader: func(_ context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
				text, err := r.upgradeJSON(req.RawState.JSON, from)
				if err != nil {
					resp.Diagnostics.AddError("cannot upgrade", err.Error())
				}
				resp.DynamicValue = &tfprotov6.DynamicValue{JSON: text}
			},
		}
	}
	return upgraders
}

func (r frameworkResource) upgradeJSON(text []byte, from int) ([]byte, error) {
	var state map[string]any
	if err := json.Unmarshal(text, &state); err != nil {
		return nil, err
	}
	for _, next := range r.Versions[from+1:] {
		if err := next.upgrade(state); err != nil {
			return nil, err
		}
	}
	return json.Marshal(state)
}
