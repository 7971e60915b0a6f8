package synthetic

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

func (r *Resource) sdkProvider() *schema.Provider {
	write := func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		r.Writes++
		return nil
	}
	read := func(_ context.Context, d *schema.ResourceData, _ any) (problems diag.Diagnostics) {
		for name, text := range r.Found {
			problems = append(problems, diag.FromErr(d.Set(name, text))...)
		}
		return problems
	}
	res := &schema.Resource{
		Schema: r.Versions[r.version()].Attributes, SchemaVersion: r.version(),
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId(ID)
			return nil
		},
		ReadContext: read, UpdateContext: write, DeleteContext: write,
	}
	for from, next := range r.Versions[1:] {
		res.StateUpgraders = append(res.StateUpgraders, schema.StateUpgrader{
			Version: from,
			Type:    (&schema.Resource{Schema: r.Versions[from].Attributes}).CoreConfigSchema().ImpliedType(),
			Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
				return state, next.upgrade(state)
			},
		})
	}
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{TypeName: res}}
}
