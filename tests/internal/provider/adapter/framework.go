package adapter

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
)

// Framework serves the provider through the Terraform Plugin Framework.
func (p Provider) Framework() provider.Provider { return &frameworkProvider{p} }

type frameworkProvider struct{ described Provider }

func (p *frameworkProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = p.described.Name
}

func (p *frameworkProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = frameworkConfigSchema(p.described.Settings)
}

func (p *frameworkProvider) Configure(_ context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if p.described.Configure != nil {
		client, err := p.described.Configure(ObjectOf(req.Config.Raw))
		resp.ResourceData = client
		report(&resp.Diagnostics, err)
	}
}

func (p *frameworkProvider) Resources(context.Context) (all []func() resource.Resource) {
	for _, r := range p.described.Resources {
		all = append(all, func() resource.Resource {
			served := &FrameworkResource{described: r}
			if r.Framework.Wrap != nil {
				return r.Framework.Wrap(served)
			}
			return served
		})
	}
	return all
}

func (*frameworkProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

// A FrameworkResource is a [Resource] with the methods that the Plugin Framework calls.
type FrameworkResource struct {
	described Resource
	client    any
}

// The private state of a type that keeps any.
const (
	privateKey   = "etag"
	privateValue = `"e1"`
)

func (r *FrameworkResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.described.Name
}

func (r *FrameworkResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.described.FrameworkSchema()
}

func (r *FrameworkResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.client = req.ProviderData
}

func (r *FrameworkResource) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.described.Plan != nil {
		report(&resp.Diagnostics, r.described.Plan(ObjectOf(req.State.Raw), ObjectOf(req.Plan.Raw)))
	}
}

func (r *FrameworkResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	state, err := r.described.Create(ObjectOf(req.Plan.Raw))
	if state != nil {
		resp.State.Raw = req.Plan.Raw
		r.store(ctx, &resp.State, state, &resp.Diagnostics)
	}
	if state != nil && r.described.Framework.Private {
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, privateKey, []byte(privateValue))...)
	}
	report(&resp.Diagnostics, err)
}

func (r *FrameworkResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state, err := r.described.Read(ObjectOf(req.State.Raw))
	if state == nil && err == nil {
		resp.State.RemoveResource(ctx)
		return
	}
	if !report(&resp.Diagnostics, errors.Join(err, r.checkPrivate(req.Private.GetKey(ctx, privateKey)))) {
		r.store(ctx, &resp.State, state, &resp.Diagnostics)
	}
}

func (r *FrameworkResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	err := r.checkPrivate(req.Private.GetKey(ctx, privateKey))
	if r.described.Update == nil {
		err = errors.New(r.described.Name + " has no Update")
	}
	if report(&resp.Diagnostics, err) {
		return
	}

	planned := ObjectOf(req.Plan.Raw)
	delete(planned, "id")
	state, err := r.described.Update(ObjectOf(req.State.Raw), planned)
	if state != nil {
		resp.State.Raw = req.Plan.Raw
		r.store(ctx, &resp.State, state, &resp.Diagnostics)
	}
	report(&resp.Diagnostics, err)
}

func (r *FrameworkResource) Delete(_ context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	report(&resp.Diagnostics, r.described.Delete(ObjectOf(req.State.Raw)))
}

func (r *FrameworkResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if !r.described.Importable {
		// This is the framework's own summary for a resource without this method.
		resp.Diagnostics.AddError("Resource Import Not Implemented", "This resource does not support import.")
		return
	}
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

func (r *FrameworkResource) checkPrivate(value []byte, _ diag.Diagnostics) error {
	if r.described.Framework.Private && string(value) != privateValue {
		return errors.New("the private state is lost")
	}
	return nil
}

func (r *FrameworkResource) store(ctx context.Context, into *tfsdk.State, state Object, diagnostics *diag.Diagnostics) {
	if !r.described.Framework.Verbatim {
		Store(ctx, into, state, diagnostics)
		return
	}
	for name, value := range state {
		diagnostics.Append(into.SetAttribute(ctx, path.Root(name), value)...)
	}
}

// report adds an error to the diagnostics, and says whether there was one.
func report(diagnostics *diag.Diagnostics, err error) bool {
	if err != nil {
		diagnostics.AddError(err.Error(), "")
	}
	return err != nil
}
