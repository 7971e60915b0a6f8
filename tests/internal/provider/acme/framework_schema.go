package acme

import (
	"context"
	"fmt"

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
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func frameworkSchema(all attributes, version int) schema.Schema {
	object := frameworkObject(all.with(attributes{"id": {computed: true}}))
	return schema.Schema{Version: int64(version), Attributes: object.Attributes, Blocks: object.Blocks}
}

func frameworkObject(all attributes) schema.NestedBlockObject {
	object := schema.NestedBlockObject{Attributes: map[string]schema.Attribute{}, Blocks: map[string]schema.Block{}}
	for name, a := range all {
		switch {
		case a.kind == blockSet:
			object.Blocks[name] = schema.SetNestedBlock{
				NestedObject:  frameworkObject(a.block),
				PlanModifiers: modifiers(a, setplanmodifier.RequiresReplace, setplanmodifier.UseStateForUnknown),
			}
		case a.kind == blocks && !a.computed:
			object.Blocks[name] = schema.ListNestedBlock{
				NestedObject: frameworkObject(a.block), Validators: sizeValidators(a),
				PlanModifiers: modifiers(a, listplanmodifier.RequiresReplace, listplanmodifier.UseStateForUnknown),
			}
		default:
			object.Attributes[name] = frameworkAttribute(a)
		}
	}
	return object
}

func frameworkAttribute(a attribute) schema.Attribute {
	optional := a.optional()
	switch a.kind {
	case integer:
		return schema.Int64Attribute{
			Required: a.required, Optional: optional, Computed: a.computed, Sensitive: a.sensitive,
			PlanModifiers: modifiers(a, int64planmodifier.RequiresReplace, int64planmodifier.UseStateForUnknown),
		}
	case decimal:
		return schema.Float64Attribute{
			Required: a.required, Optional: optional, Computed: a.computed, Sensitive: a.sensitive,
			PlanModifiers: modifiers(a, float64planmodifier.RequiresReplace, float64planmodifier.UseStateForUnknown),
		}
	case boolean:
		s := schema.BoolAttribute{
			Required: a.required, Optional: optional, Computed: a.computed, Sensitive: a.sensitive,
			PlanModifiers: modifiers(a, boolplanmodifier.RequiresReplace, boolplanmodifier.UseStateForUnknown),
		}
		if fallback, has := a.fallback.(bool); has {
			s.Computed, s.Default = true, booldefault.StaticBool(fallback)
		}
		return s
	case textList:
		return schema.ListAttribute{
			ElementType: types.StringType, Required: a.required, Optional: optional, Computed: a.computed, Sensitive: a.sensitive,
			PlanModifiers: modifiers(a, listplanmodifier.RequiresReplace, listplanmodifier.UseStateForUnknown),
		}
	case textSet:
		return schema.SetAttribute{
			ElementType: types.StringType, Required: a.required, Optional: optional, Computed: a.computed, Sensitive: a.sensitive,
			PlanModifiers: modifiers(a, setplanmodifier.RequiresReplace, setplanmodifier.UseStateForUnknown),
		}
	case textMap:
		return schema.MapAttribute{
			ElementType: types.StringType, Required: a.required, Optional: optional, Computed: a.computed, Sensitive: a.sensitive,
			PlanModifiers: modifiers(a, mapplanmodifier.RequiresReplace, mapplanmodifier.UseStateForUnknown),
		}
	case objectList:
		return schema.ListNestedAttribute{
			NestedObject: schema.NestedAttributeObject{Attributes: frameworkObject(a.block).Attributes},
			Required:     a.required, Optional: optional, Computed: a.computed,
			PlanModifiers: modifiers(a, listplanmodifier.RequiresReplace, listplanmodifier.UseStateForUnknown),
		}
	case objectMap:
		return schema.MapNestedAttribute{
			NestedObject: schema.NestedAttributeObject{Attributes: frameworkObject(a.block).Attributes},
			Required:     a.required, Optional: optional, Computed: a.computed,
			PlanModifiers: modifiers(a, mapplanmodifier.RequiresReplace, mapplanmodifier.UseStateForUnknown),
		}
	case blocks:
		// The framework has no computed blocks. This is also optional, because under MaxItemsOne the
		// bridge configures an absent value as an empty list.
		return schema.ListNestedAttribute{
			NestedObject: schema.NestedAttributeObject{Attributes: frameworkObject(a.block).Attributes}, Optional: true, Computed: true,
			PlanModifiers: modifiers(a, listplanmodifier.RequiresReplace, listplanmodifier.UseStateForUnknown),
		}
	}
	s := schema.StringAttribute{
		Required: a.required, Optional: optional, Computed: a.computed, Sensitive: a.sensitive,
		PlanModifiers: modifiers(a, stringplanmodifier.RequiresReplace, stringplanmodifier.UseStateForUnknown),
	}
	if a.validate != nil {
		s.Validators = []validator.String{textValidator(a.validate)}
	}
	return s
}

// frameworkConfigSchema knows only strings and blocks of them.
func frameworkConfigSchema(all attributes) configschema.Schema {
	s := configschema.Schema{Attributes: map[string]configschema.Attribute{}, Blocks: map[string]configschema.Block{}}
	for name, a := range all {
		if a.kind != blocks {
			s.Attributes[name] = configschema.StringAttribute{Optional: true}
			continue
		}
		s.Blocks[name] = configschema.ListNestedBlock{
			NestedObject: configschema.NestedBlockObject{Attributes: frameworkConfigSchema(a.block).Attributes},
			Validators:   sizeValidators(a),
		}
	}
	return s
}

// modifiers makes an attribute plan as it does on the SDK.
func modifiers[M any](a attribute, replace, keep func() M) []M {
	switch {
	case a.forceNew:
		return []M{replace()}
	case a.computed:
		return []M{keep()}
	}
	return nil
}

func sizeValidators(a attribute) []validator.List {
	if a.maxItems == 0 {
		return nil
	}
	return []validator.List{sizeValidator(a.maxItems)}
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

type textValidator func(string) error

func (textValidator) Description(context.Context) string         { return "" }
func (textValidator) MarkdownDescription(context.Context) string { return "" }

func (v textValidator) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if err := v(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid value", err.Error())
	}
}
