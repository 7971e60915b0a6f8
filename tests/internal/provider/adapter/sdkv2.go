package adapter

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// SDKv2 serves the provider through the Terraform Plugin SDK.
func (p Provider) SDKv2() *schema.Provider {
	served := &schema.Provider{Schema: p.Settings.SDKv2(), ResourcesMap: map[string]*schema.Resource{}}
	if p.Configure != nil {
		served.ConfigureContextFunc = func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			client, err := p.Configure(Resource{Attributes: p.Settings}.sdkValues(d))
			return client, diag.FromErr(err)
		}
	}
	for _, r := range p.Resources {
		served.ResourcesMap[r.Name] = r.sdkResource()
	}
	return served
}

func (r Resource) sdkResource() *schema.Resource {
	served := &schema.Resource{
		Schema:        r.Attributes.SDKv2(),
		SchemaVersion: r.Version,
		CreateContext: r.sdkCall(func(d *schema.ResourceData) (Object, error) { return r.Create(r.sdkValues(d)) }),
		ReadContext:   r.sdkCall(func(d *schema.ResourceData) (Object, error) { return r.Read(r.sdkState(d)) }),
		DeleteContext: r.sdkCall(func(d *schema.ResourceData) (Object, error) { return nil, r.Delete(r.sdkState(d)) }),
	}
	if r.Update != nil {
		served.UpdateContext = r.sdkCall(func(d *schema.ResourceData) (Object, error) {
			return r.Update(r.sdkPriorState(d), r.sdkValues(d))
		})
	}
	if r.Plan != nil {
		served.CustomizeDiff = r.sdkPlan
	}
	if r.Importable {
		served.Importer = &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext}
	}
	if r.SDKv2.Timeouts {
		served.Timeouts = &schema.ResourceTimeout{Create: schema.DefaultTimeout(time.Minute)}
	}
	for _, u := range r.Upgraders {
		prior := schema.Resource{Schema: u.Prior.SDKv2()}
		served.StateUpgraders = append(served.StateUpgraders, schema.StateUpgrader{
			Version: u.From,
			Type:    prior.CoreConfigSchema().ImpliedType(),
			Upgrade: func(_ context.Context, state Object, client any) (Object, error) {
				return state, u.Upgrade(state, client)
			},
		})
	}
	if r.SDKv2.Edit != nil {
		r.SDKv2.Edit(served)
	}
	return served
}

// sdkCall stores the state that call returns. No state and no error means that the object is gone.
func (r Resource) sdkCall(
	call func(*schema.ResourceData) (Object, error),
) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		state, err := call(d)
		if id, hasID := state["id"].(string); hasID || state == nil && err == nil {
			d.SetId(id)
		}
		for name := range r.Attributes {
			if value, present := state[name]; present {
				err = errors.Join(err, d.Set(name, value))
			}
		}
		return diag.FromErr(err)
	}
}

func (r Resource) sdkPlan(_ context.Context, d *schema.ResourceDiff, _ any) error {
	state, planned := Object{"id": d.Id()}, Object{}
	for name := range r.Attributes {
		state[name], planned[name] = d.GetChange(name)
	}
	return r.Plan(state, planned)
}

// sdkValues are the planned values in a Create or an Update, and the stored ones in other calls.
func (r Resource) sdkValues(d *schema.ResourceData) Object {
	object := Object{}
	for name := range r.Attributes {
		if value, isSet := d.GetOk(name); isSet || r.SDKv2.KeepsZeros && value != "" {
			object[name] = withoutSets(value)
		}
	}
	return object
}

func (r Resource) sdkState(d *schema.ResourceData) Object {
	state := r.sdkValues(d)
	state["id"] = d.Id()
	return state
}

// sdkPriorState is the state before an Update. It always has zeros, other than empty strings.
func (r Resource) sdkPriorState(d *schema.ResourceData) Object {
	state := Object{"id": d.Id()}
	for name := range r.Attributes {
		if value, _ := d.GetChange(name); value != "" {
			state[name] = withoutSets(value)
		}
	}
	return state
}

// withoutSets turns the SDK's sets into lists, which JSON can hold.
func withoutSets(value any) any {
	switch typed := value.(type) {
	case *schema.Set:
		return withoutSets(typed.List())
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = withoutSets(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(typed))
		for name, field := range typed {
			fields[name] = withoutSets(field)
		}
		return fields
	}
	return value
}
