package adapter

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	configschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/boolplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/float64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
)

// FrameworkSchema is the current schema in the Plugin Framework's terms.
func (r Resource) FrameworkSchema() schema.Schema {
	object := frameworkObject(r.Attributes.With(Attributes{"id": {Computed: true}}))
	if r.Framework.MutableID {
		object.Attributes["id"] = schema.StringAttribute{Computed: true}
	}
	return schema.Schema{Version: int64(r.Version), Attributes: object.Attributes, Blocks: object.Blocks}
}

func frameworkObject(all Attributes) schema.NestedBlockObject {
	object := schema.NestedBlockObject{Attributes: map[string]schema.Attribute{}, Blocks: map[string]schema.Block{}}
	for name, a := range all {
		switch {
		case a.Kind == BlockSet:
			object.Blocks[name] = schema.SetNestedBlock{
				NestedObject:  frameworkObject(a.Block),
				PlanModifiers: modifiers(a, setplanmodifier.RequiresReplace, setplanmodifier.UseStateForUnknown),
			}
		case a.Kind == Blocks && !a.Computed:
			object.Blocks[name] = schema.ListNestedBlock{
				NestedObject: frameworkObject(a.Block), Validators: sizeValidators(a),
				PlanModifiers: modifiers(a, listplanmodifier.RequiresReplace, listplanmodifier.UseStateForUnknown),
			}
		default:
			object.Attributes[name] = frameworkAttribute(a)
		}
	}
	return object
}

func frameworkAttribute(a Attribute) schema.Attribute {
	optional := a.optional()
	nested := schema.NestedAttributeObject{Attributes: frameworkObject(a.Block).Attributes}
	switch a.Kind {
	case Integer:
		return schema.Int64Attribute{
			Required: a.Required, Optional: optional, Computed: a.Computed, Sensitive: a.Sensitive,
			PlanModifiers: modifiers(a, int64planmodifier.RequiresReplace, int64planmodifier.UseStateForUnknown),
		}
	case Decimal:
		return schema.Float64Attribute{
			Required: a.Required, Optional: optional, Computed: a.Computed, Sensitive: a.Sensitive,
			PlanModifiers: modifiers(a, float64planmodifier.RequiresReplace, float64planmodifier.UseStateForUnknown),
		}
	case Boolean:
		s := schema.BoolAttribute{
			Required: a.Required, Optional: optional, Computed: a.Computed, Sensitive: a.Sensitive,
			PlanModifiers: modifiers(a, boolplanmodifier.RequiresReplace, boolplanmodifier.UseStateForUnknown),
		}
		if fallback, has := a.Default.(bool); has {
			s.Computed, s.Default = true, booldefault.StaticBool(fallback)
		}
		return s
	case List:
		return schema.ListAttribute{
			ElementType: elementType(a), Required: a.Required, Optional: optional, Computed: a.Computed, Sensitive: a.Sensitive,
			PlanModifiers: modifiers(a, listplanmodifier.RequiresReplace, listplanmodifier.UseStateForUnknown),
		}
	case Set:
		return schema.SetAttribute{
			ElementType: elementType(a), Required: a.Required, Optional: optional, Computed: a.Computed, Sensitive: a.Sensitive,
			PlanModifiers: modifiers(a, setplanmodifier.RequiresReplace, setplanmodifier.UseStateForUnknown),
		}
	case Map:
		return schema.MapAttribute{
			ElementType: elementType(a), Required: a.Required, Optional: optional, Computed: a.Computed, Sensitive: a.Sensitive,
			PlanModifiers: modifiers(a, mapplanmodifier.RequiresReplace, mapplanmodifier.UseStateForUnknown),
		}
	case ObjectList:
		return schema.ListNestedAttribute{
			NestedObject: nested, Required: a.Required, Optional: optional, Computed: a.Computed,
			PlanModifiers: modifiers(a, listplanmodifier.RequiresReplace, listplanmodifier.UseStateForUnknown),
		}
	case ObjectSet:
		return schema.SetNestedAttribute{
			NestedObject: nested, Required: a.Required, Optional: optional, Computed: a.Computed,
			PlanModifiers: modifiers(a, setplanmodifier.RequiresReplace, setplanmodifier.UseStateForUnknown),
		}
	case Dynamic:
		return schema.DynamicAttribute{Required: a.Required, Optional: optional, Computed: a.Computed, Sensitive: a.Sensitive}
	case ObjectMap:
		return schema.MapNestedAttribute{
			NestedObject: nested, Required: a.Required, Optional: optional, Computed: a.Computed,
			PlanModifiers: modifiers(a, mapplanmodifier.RequiresReplace, mapplanmodifier.UseStateForUnknown),
		}
	case Blocks:
		// The framework has no computed blocks. This is also optional, because under MaxItemsOne the
		// bridge configures an absent value as an empty list.
		return schema.ListNestedAttribute{
			NestedObject: nested, Optional: true, Computed: true,
			PlanModifiers: modifiers(a, listplanmodifier.RequiresReplace, listplanmodifier.UseStateForUnknown),
		}
	}
	s := schema.StringAttribute{
		Required: a.Required, Optional: optional, Computed: a.Computed, Sensitive: a.Sensitive,
		PlanModifiers: modifiers(a, stringplanmodifier.RequiresReplace, stringplanmodifier.UseStateForUnknown),
	}
	if a.Validate != nil {
		s.Validators = []validator.String{textValidator{a}}
	}
	return s
}

func elementType(a Attribute) attr.Type { return frameworkAttribute(a.element()).GetType() }

// frameworkConfigSchema knows only strings and blocks of them.
func frameworkConfigSchema(all Attributes) configschema.Schema {
	s := configschema.Schema{Attributes: map[string]configschema.Attribute{}, Blocks: map[string]configschema.Block{}}
	for name, a := range all {
		if a.Kind != Blocks {
			s.Attributes[name] = configschema.StringAttribute{Optional: true}
			continue
		}
		s.Blocks[name] = configschema.ListNestedBlock{
			NestedObject: configschema.NestedBlockObject{Attributes: frameworkConfigSchema(a.Block).Attributes},
			Validators:   sizeValidators(a),
		}
	}
	return s
}

// modifiers makes an attribute plan as it does on the SDK.
func modifiers[M any](a Attribute, replace, keep func() M) (all []M) {
	if a.Computed && (a.Stable || !a.ForceNew) {
		all = append(all, keep())
	}
	if a.ForceNew {
		all = append(all, replace())
	}
	return all
}

func sizeValidators(a Attribute) []validator.List {
	if a.MaxItems == 0 {
		return nil
	}
	return []validator.List{sizeValidator(a.MaxItems)}
}

type sizeValidator int

// Description has the wording from which the bridge learns a block's MaxItems.
func (v sizeValidator) Description(context.Context) string {
	return fmt.Sprintf("list must contain at most %d elements", int(v))
}

func (v sizeValidator) MarkdownDescription(ctx context.Context) string { return v.Description(ctx) }

func (v sizeValidator) ValidateList(ctx context.Context, req validator.ListRequest, resp *validator.ListResponse) {
	if len(req.ConfigValue.Elements()) > int(v) {
		resp.Diagnostics.AddAttributeError(req.Path, "Too many elements", v.Description(ctx))
	}
}

type textValidator struct{ Attribute }

func (textValidator) Description(context.Context) string         { return "" }
func (textValidator) MarkdownDescription(context.Context) string { return "" }

func (v textValidator) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	err := v.Validate(req.ConfigValue.ValueString())
	if v.BlamesResource {
		report(&resp.Diagnostics, err)
	} else if err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid value", err.Error())
	}
}
