package acme

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// sdkResource serves a backend through the Terraform Plugin SDK.
func sdkResource(b backend) *schema.Resource {
	r := &schema.Resource{
		Schema:        sdkSchema(b.attributes),
		SchemaVersion: b.version,
		Importer:      &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
		CreateContext: sdkCall(func(d *schema.ResourceData) error {
			object := sdkGet(d, b.attributes)
			id, err := b.create(object)
			if err != nil {
				return err
			}
			d.SetId(id)
			return errors.Join(sdkSet(d, b.attributes, object), b.finish(object))
		}),
		ReadContext: sdkCall(func(d *schema.ResourceData) error {
			object, err := b.read(b.locate(d.Id(), sdkGet(d, b.attributes)))
			if errors.Is(err, cloud.ErrNotFound) {
				d.SetId("")
				return nil
			} else if err != nil {
				return err
			}
			return sdkSet(d, b.attributes, object)
		}),
		DeleteContext: sdkCall(func(d *schema.ResourceData) error { return b.delete(b.locate(d.Id(), sdkGet(d, b.attributes))) }),
	}
	if b.timeouts {
		r.Timeouts = &schema.ResourceTimeout{Create: schema.DefaultTimeout(time.Minute)}
	}
	if !b.noUpdate {
		r.UpdateContext = sdkCall(func(d *schema.ResourceData) error { return sdkUpdate(b, d) })
	}
	if b.plan != nil {
		r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error { return sdkPlan(b, d) }
	}
	for _, u := range b.upgraders {
		prior := schema.Resource{Schema: sdkSchema(u.prior)}
		r.StateUpgraders = append(r.StateUpgraders, schema.StateUpgrader{
			Version: u.from,
			Type:    prior.CoreConfigSchema().ImpliedType(),
			Upgrade: func(_ context.Context, state map[string]any, meta any) (map[string]any, error) {
				return state, b.upgrade(u, state, meta)
			},
		})
	}
	if b.sdk != nil {
		b.sdk(r)
	}
	return r
}

func sdkUpdate(b backend, d *schema.ResourceData) error {
	object := sdkGet(d, b.attributes)
	id, err := b.update(d.Id(), object)
	if err != nil {
		return err
	}
	d.SetId(id)
	if b.recomputes {
		err = sdkSet(d, b.attributes, object)
	}
	return errors.Join(err, b.finish(object))
}

func sdkPlan(b backend, d *schema.ResourceDiff) error {
	if d.Id() == "" {
		return nil
	}
	before, after := cloud.Object{}, cloud.Object{}
	for name := range b.attributes {
		before[name], after[name] = d.GetChange(name)
	}
	return b.review(before, after)
}

// sdkShout is a data source that returns its text in capitals, without the cloud.
func sdkShout() *schema.Resource {
	return &schema.Resource{
		Schema: sdkSchema(attributes{"text": {required: true}, "result": {computed: true}}),
		ReadContext: sdkCall(func(d *schema.ResourceData) error {
			d.SetId("shout")
			return d.Set("result", strings.ToUpper(fmt.Sprint(d.Get("text"))))
		}),
	}
}

func sdkConfigure(all attributes, c cloud.Cloud) schema.ConfigureContextFunc {
	return func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
		return client{}, diag.FromErr(signIn(c, sdkGet(d, all)))
	}
}

func sdkCall(f func(*schema.ResourceData) error) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics { return diag.FromErr(f(d)) }
}

func sdkGet(d *schema.ResourceData, all attributes) cloud.Object {
	object := cloud.Object{}
	for name := range all {
		if value, ok := d.GetOk(name); ok {
			object[name] = withoutSets(value)
		}
	}
	return object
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

func sdkSet(d *schema.ResourceData, all attributes, object cloud.Object) error {
	for name := range all {
		if value, ok := object[name]; ok {
			if err := d.Set(name, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func sdkSchema(all attributes) map[string]*schema.Schema {
	schemas := make(map[string]*schema.Schema, len(all))
	for name, a := range all {
		s := &schema.Schema{
			Required: a.required, Optional: a.optional(), Computed: a.computed,
			ForceNew: a.forceNew, Sensitive: a.sensitive, MaxItems: a.maxItems, Default: a.fallback,
		}
		switch a.kind {
		case text:
			s.Type = schema.TypeString
		case integer:
			s.Type = schema.TypeInt
		case decimal:
			s.Type = schema.TypeFloat
		case boolean:
			s.Type = schema.TypeBool
		case textList:
			s.Type, s.Elem = schema.TypeList, &schema.Schema{Type: schema.TypeString}
		case textSet:
			s.Type, s.Elem = schema.TypeSet, &schema.Schema{Type: schema.TypeString}
		case blockSet:
			s.Type, s.Elem = schema.TypeSet, &schema.Resource{Schema: sdkSchema(a.block)}
		case textMap:
			s.Type, s.Elem = schema.TypeMap, &schema.Schema{Type: schema.TypeString}
		case blocks:
			s.Type, s.Elem = schema.TypeList, &schema.Resource{Schema: sdkSchema(a.block)}
		}
		if a.validate != nil {
			s.ValidateFunc = func(value any, _ string) ([]string, []error) {
				if err := a.validate(fmt.Sprint(value)); err != nil {
					return nil, []error{err}
				}
				return nil, nil
			}
		}
		schemas[name] = s
	}
	return schemas
}
