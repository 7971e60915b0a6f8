package habits

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func frameworkSchema(b backend, version int) schema.Schema {
	all := map[string]schema.Attribute{"id": frameworkAttribute(attribute{computed: true})}
	if b.ID == MutableID {
		all["id"] = schema.StringAttribute{Computed: true}
	}
	for name, a := range b.attributes() {
		all[name] = frameworkAttribute(a)
	}
	return schema.Schema{Version: int64(version), Attributes: all}
}

func frameworkAttribute(a attribute) schema.Attribute {
	switch a.shape {
	case number:
		return schema.Float64Attribute{Optional: a.input}
	case textSet:
		s := schema.SetAttribute{ElementType: types.StringType, Optional: a.input, Computed: a.computed}
		if a.computed {
			s.PlanModifiers = []planmodifier.Set{setplanmodifier.UseStateForUnknown()}
		}
		return s
	}
	s := schema.StringAttribute{Optional: a.input, Computed: a.computed, Sensitive: a.sensitive}
	if a.computed {
		s.PlanModifiers = append(s.PlanModifiers, stringplanmodifier.UseStateForUnknown())
	}
	if a.replacing {
		s.PlanModifiers = append(s.PlanModifiers, stringplanmodifier.RequiresReplace())
	}
	if a.validate != nil {
		s.Validators = []validator.String{validation(a.validate)}
	}
	return s
}

type validation func(string) error

func (validation) Description(context.Context) string         { return "" }
func (validation) MarkdownDescription(context.Context) string { return "" }

func (v validation) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if !req.ConfigValue.IsNull() && !req.ConfigValue.IsUnknown() {
		report(&resp.Diagnostics, v(req.ConfigValue.ValueString()))
	}
}
