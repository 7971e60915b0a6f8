package pschema

import (
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// A Misfit is a value that a schema does not allow.
type Misfit struct {
	Path  rule.Path // with wildcards
	Value resource.PropertyValue
	// Want is its type in the schema. If the schema lacks it, Siblings and Beside are the rest of its object.
	Want     string
	Siblings map[string]schema.PropertySpec
	Beside   resource.PropertyMap
}

// FirstMisfit checks m against properties. Unknown keys count only if strict.
func FirstMisfit(
	spec *schema.PackageSpec, properties map[string]schema.PropertySpec, m resource.PropertyMap, strict bool,
) *Misfit {
	return fitter{spec, strict}.object(nil, properties, m)
}

type fitter struct {
	spec   *schema.PackageSpec
	strict bool
}

func (f fitter) object(path rule.Path, properties map[string]schema.PropertySpec, m resource.PropertyMap) *Misfit {
	for _, key := range m.StableKeys() {
		at := append(slices.Clip(path), string(key))
		if property, known := properties[string(key)]; known {
			if found := f.value(at, property.TypeSpec, m[key]); found != nil {
				return found
			}
		} else if f.strict && !bridgestate.IsReserved(key) && !value.IsNull(m[key]) {
			return &Misfit{Path: at, Value: m[key], Siblings: properties, Beside: m}
		}
	}
	return nil
}

func (f fitter) value(path rule.Path, t schema.TypeSpec, v resource.PropertyValue) *Misfit {
	v, _ = value.Unwrap(v)
	have, want := value.TypeOf(v), TypeOf(f.spec, t)
	if have == "" || want == "" {
		return nil
	}
	if have != want {
		return &Misfit{Path: path, Value: v, Want: want}
	}
	var elements []resource.PropertyValue
	var element *schema.TypeSpec
	if _, object, ok := Referenced(f.spec, t); ok && v.IsObject() {
		return f.object(path, object.Properties, v.ObjectValue())
	} else if v.IsArray() {
		elements, element = v.ArrayValue(), t.Items
	} else if v.IsObject() {
		element = t.AdditionalProperties
		for _, key := range v.ObjectValue().StableKeys() {
			if !bridgestate.IsReserved(key) {
				elements = append(elements, v.ObjectValue()[key])
			}
		}
	}
	for _, item := range elements {
		if element == nil {
			break
		}
		if found := f.value(append(slices.Clip(path), rule.Wildcard), *element, item); found != nil {
			return found
		}
	}
	return nil
}
