package synthetic

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// frameworkSchema translates a version. A top-level MaxItems 1 list is a block; other objects are nested attributes.
func (r *Resource) frameworkSchema(version int) *schema.Schema {
	source := r.Versions[version].Attributes
	s := &schema.Schema{Version: int64(version), Attributes: frameworkAttributes(source), Blocks: map[string]schema.Block{}}
	for name, attribute := range s.Attributes {
		if nested, ok := attribute.(schema.ListNestedAttribute); ok && source[name].MaxItems == 1 {
			s.Blocks[name] = schema.ListNestedBlock{NestedObject: schema.NestedBlockObject{Attributes: nested.NestedObject.Attributes}}
			delete(s.Attributes, name)
		}
	}
	s.Attributes["id"] = schema.StringAttribute{
		Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
	return s
}

func frameworkAttributes(source Attributes) map[string]schema.Attribute {
	result := map[string]schema.Attribute{}
	for name, s := range source {
		result[name] = frameworkAttribute(s)
	}
	return result
}

func frameworkAttribute(s *sdk.Schema) schema.Attribute {
	element := attr.Type(types.StringType)
	switch elem := s.Elem.(type) {
	case *sdk.Resource:
		object := schema.NestedAttributeObject{Attributes: frameworkAttributes(elem.Schema)}
		if s.Type == sdk.TypeSet {
			return schema.SetNestedAttribute{Optional: true, NestedObject: object}
		}
		return schema.ListNestedAttribute{Optional: true, NestedObject: object}
	case *sdk.Schema:
		element = frameworkAttribute(elem).GetType()
	}
	switch s.Type {
	case AnyType:
		return schema.DynamicAttribute{Optional: true}
	case sdk.TypeBool:
		return schema.BoolAttribute{Optional: true}
	case sdk.TypeInt:
		return schema.Int64Attribute{Optional: true}
	case sdk.TypeFloat:
		return schema.Float64Attribute{Optional: true}
	case sdk.TypeList:
		return schema.ListAttribute{Optional: true, ElementType: element}
	case sdk.TypeSet:
		return schema.SetAttribute{Optional: true, ElementType: element}
	case sdk.TypeMap:
		return schema.MapAttribute{Optional: true, ElementType: element}
	default:
		return schema.StringAttribute{Optional: true, Sensitive: s.Sensitive}
	}
}
