package habits

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

func sdkProvider(backends []backend) *schema.Provider {
	p := &schema.Provider{ResourcesMap: map[string]*schema.Resource{}}
	for _, b := range backends {
		p.ResourcesMap[b.upstreamName()] = sdkResource(b)
	}
	return p
}

func sdkResource(b backend) *schema.Resource {
	r := &schema.Resource{
		Schema:        sdkSchema(b),
		SchemaVersion: b.schemaVersion(),
		CreateContext: sdkCall(b, func(_, inputs cloud.Object) (cloud.Object, error) { return b.create(inputs) }),
		ReadContext:   sdkCall(b, func(state, _ cloud.Object) (cloud.Object, error) { return b.read(state) }),
		UpdateContext: sdkCall(b, b.update),
		DeleteContext: sdkCall(b, func(state, _ cloud.Object) (cloud.Object, error) { return nil, b.delete(state) }),
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			return b.vetSize(d.GetChange("size"))
		},
	}
	prior := schema.Resource{Schema: sdkSchema(b.prior())}
	for from := range b.schemaVersion() {
		r.StateUpgraders = append(r.StateUpgraders, schema.StateUpgrader{
			Version: from,
			Type:    prior.CoreConfigSchema().ImpliedType(),
			Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
				return state, b.upgrade(from, state)
			},
		})
	}
	return r
}

// sdkCall stores the state that call returns. No state means that the object is gone.
func sdkCall(
	b backend, call func(state, inputs cloud.Object) (cloud.Object, error),
) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		state, inputs := cloud.Object{"id": d.Id()}, cloud.Object{}
		for name := range b.attributes() {
			stored, wanted := d.GetChange(name)
			sdkPut(state, name, stored)
			sdkPut(inputs, name, wanted)
		}
		result, err := call(state, inputs)
		if err != nil {
			return diag.FromErr(err)
		}
		d.SetId(field(result, "id"))
		for name := range b.attributes() {
			if value, present := result[name]; present {
				err = errors.Join(err, d.Set(name, value))
			}
		}
		return diag.FromErr(err)
	}
}

// sdkPut leaves out the empty string, which the SDK gives for an absent value.
func sdkPut(object cloud.Object, name string, value any) {
	if set, isSet := value.(*schema.Set); isSet {
		object[name] = set.List()
	} else if value != "" {
		object[name] = value
	}
}

func sdkSchema(b backend) map[string]*schema.Schema {
	all := map[string]*schema.Schema{}
	for name, a := range b.attributes() {
		s := &schema.Schema{Optional: a.input, Computed: a.computed, ForceNew: a.replacing, Sensitive: a.sensitive}
		switch a.shape {
		case text:
			s.Type = schema.TypeString
		case number:
			s.Type = schema.TypeFloat
		case textSet:
			s.Type, s.Elem = schema.TypeSet, &schema.Schema{Type: schema.TypeString}
		}
		if a.validate != nil {
			s.ValidateFunc = func(value any, _ string) ([]string, []error) {
				if err := a.validate(fmt.Sprint(value)); err != nil {
					return nil, []error{err}
				}
				return nil, nil
			}
		}
		all[name] = s
	}
	return all
}
