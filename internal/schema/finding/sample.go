package finding

import (
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
)

// sampleAt makes the smallest state that has a value at a path, if the properties allow one.
func sampleAt(
	spec *schema.PackageSpec, properties map[string]schema.PropertySpec, path rule.Path,
) (resource.PropertyMap, bool) {
	key := rule.Root(path)
	property, exists := properties[string(key)]
	if !exists {
		return nil, false
	}
	v, exists := sampleOf(spec, property.TypeSpec, path[1:])
	return resource.PropertyMap{key: v}, exists
}

// sampleOf makes a value that has the rest of a path. Its scalars convert to any other type.
func sampleOf(spec *schema.PackageSpec, t schema.TypeSpec, rest rule.Path) (resource.PropertyValue, bool) {
	_, named, isNamed := pschema.Referenced(spec, t)
	switch typeName := pschema.TypeOf(spec, t); {
	case typeName == "list" && t.Items != nil:
		item, exists := sampleOf(spec, *t.Items, rest[min(1, len(rest)):])
		return resource.NewProperty([]resource.PropertyValue{item}), exists
	case typeName == "object" && len(rest) == 0:
		return resource.NewProperty(resource.PropertyMap{}), true
	case typeName == "object" && isNamed:
		fields, exists := sampleAt(spec, named.Properties, rest)
		return resource.NewProperty(fields), exists
	case t.AdditionalProperties != nil && len(rest) > 0:
		item, exists := sampleOf(spec, *t.AdditionalProperties, rest[1:])
		return resource.NewProperty(resource.PropertyMap{"key": item}), exists
	case typeName == "number":
		return resource.NewProperty(1.0), len(rest) == 0
	case typeName == "bool":
		return resource.NewProperty(true), len(rest) == 0
	}
	return resource.NewProperty("1"), len(rest) == 0
}
