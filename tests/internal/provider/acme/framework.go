package acme

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// frameworkProvider serves backends through the Terraform Plugin Framework.
type frameworkProvider struct {
	settings attributes
	cloud    cloud.Cloud
	// signsIn is false in a mux, where the other member does.
	signsIn   bool
	resources []func() resource.Resource
}

func (p *frameworkProvider) add(name string, b backend) {
	p.resources = append(p.resources, func() resource.Resource {
		r := &frameworkResource{backend: b, name: name}
		if b.framework != nil {
			return b.framework(r)
		}
		return r
	})
}

func (*frameworkProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = Name
}

func (p *frameworkProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = frameworkConfigSchema(p.settings)
}

func (p *frameworkProvider) Configure(_ context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	resp.ResourceData = client{}
	if p.signsIn {
		report(&resp.Diagnostics, signIn(p.cloud, frameworkGet(req.Config.Raw)))
	}
}

func (p *frameworkProvider) Resources(context.Context) []func() resource.Resource { return p.resources }

func (*frameworkProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

type frameworkResource struct {
	backend
	name   string
	client any
}

// The private state of a type that keeps any.
const (
	privateKey   = "etag"
	privateValue = `"e1"`
)

func (r *frameworkResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.name
}

func (r *frameworkResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = frameworkSchema(r.attributes, r.version)
}

func (r *frameworkResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.client = req.ProviderData
}

func (r *frameworkResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	object := frameworkGet(req.Plan.Raw)
	id, err := r.create(object)
	if report(&resp.Diagnostics, err) {
		return
	}
	object["id"] = id
	store(ctx, &resp.State, object, &resp.Diagnostics)
	report(&resp.Diagnostics, r.finish(object))
	if r.private {
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, privateKey, []byte(privateValue))...)
	}
}

func (r *frameworkResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	id, _ := frameworkGet(req.State.Raw)["id"].(string)
	object, err := r.read(r.locate(id, frameworkGet(req.State.Raw)))
	if errors.Is(err, cloud.ErrNotFound) {
		resp.State.RemoveResource(ctx)
		return
	}
	if report(&resp.Diagnostics, errors.Join(err, r.checkPrivate(req.Private.GetKey(ctx, privateKey)))) {
		return
	}
	object["id"] = id
	store(ctx, &resp.State, object, &resp.Diagnostics)
}

func (r *frameworkResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	err := r.checkPrivate(req.Private.GetKey(ctx, privateKey))
	if r.noUpdate {
		err = errors.New(r.name + " has no Update")
	}
	id, _ := frameworkGet(req.State.Raw)["id"].(string)
	object := frameworkGet(req.Plan.Raw)
	delete(object, "id")
	if report(&resp.Diagnostics, err) {
		return
	}
	id, err = r.update(id, object)
	if report(&resp.Diagnostics, err) {
		return
	}
	object["id"] = id
	store(ctx, &resp.State, object, &resp.Diagnostics)
	report(&resp.Diagnostics, r.finish(object))
}

func (r *frameworkResource) Delete(_ context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	id, _ := frameworkGet(req.State.Raw)["id"].(string)
	report(&resp.Diagnostics, r.delete(r.locate(id, frameworkGet(req.State.Raw))))
}

func (*frameworkResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

// UpgradeState chains the upgraders itself, since the framework calls only one.
func (r *frameworkResource) UpgradeState(context.Context) map[int64]resource.StateUpgrader {
	all := map[int64]resource.StateUpgrader{}
	for i, first := range r.upgraders {
		prior := frameworkSchema(first.prior, first.from)
		all[int64(first.from)] = resource.StateUpgrader{
			PriorSchema: &prior,
			StateUpgrader: func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
				state := frameworkGet(req.State.Raw)
				for _, u := range r.upgraders[i:] {
					if report(&resp.Diagnostics, r.upgrade(u, state, r.client)) {
						return
					}
				}
				store(ctx, &resp.State, state, &resp.Diagnostics)
			},
		}
	}
	return all
}

func (r *frameworkResource) checkPrivate(value []byte, _ diag.Diagnostics) error {
	if r.private && string(value) != privateValue {
		return errors.New("the private state is lost")
	}
	return nil
}

func store(ctx context.Context, state *tfsdk.State, object cloud.Object, diagnostics *diag.Diagnostics) {
	value, err := frameworkValue(object, state.Schema.Type().TerraformType(ctx))
	if !report(diagnostics, err) {
		state.Raw = value
	}
}

// report adds an error to the diagnostics, and says whether there was one.
func report(diagnostics *diag.Diagnostics, err error) bool {
	if err != nil {
		diagnostics.AddError(err.Error(), "")
	}
	return err != nil
}
