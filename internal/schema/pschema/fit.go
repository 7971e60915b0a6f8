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
	Type     schema.TypeSpec
	Siblings map[string]schema.PropertySpec
	Beside   resource.PropertyMap
}

// FirstMisfit is the first of [Misfits], or nil.
func FirstMisfit(
	spec *schema.PackageSpec, properties map[string]schema.PropertySpec, m resource.PropertyMap, strict bool,
) *Misfit {
	if all := Misfits(spec, properties, m, strict); len(all) > 0 {
		return &all[0]
	}
	return nil
}

// Misfits checks m against properties, and does not look inside a misfit. Unknown keys count only if strict.
func Misfits(
	spec *schema.PackageSpec, properties map[string]schema.PropertySpec, m resource.PropertyMap, strict bool,
) []Misfit {
	f := &fitter{spec: spec, strict: strict}
	f.object(nil, properties, m)
	return f.found
}

type fitter struct {
	spec   *schema.PackageSpec
	strict bool
	found  []Misfit
}

func (f *fitter) object(path rule.Path, properties map[string]schema.PropertySpec, m resource.PropertyMap) {
	for _, key := range m.StableKeys() {
		at := append(slices.Clip(path), string(key))
		if property, known := properties[string(key)]; known {
			f.value(at, property.TypeSpec, m[key])
		} else if f.strict && !bridgestate.IsReserved(key) && !value.IsNull(m[key]) {
			f.found = append(f.found, Misfit{Path: at, Value: m[key], Siblings: properties, Beside: m})
		}
	}
}

func (f *fitter) value(path rule.Path, t schema.TypeSpec, v resource.PropertyValue) {
	v, _ = value.Unwrap(v)
	have, want := value.TypeOf(v), TypeOf(f.spec, t)
	_, object, isNamed := Referenced(f.spec, t)
	each := append(slices.Clip(path), rule.Wildcard)
	switch {
	case have == "" || want == "":
	case have != want:
		f.found = append(f.found, Misfit{Path: path, Value: v, Want: want, Type: t})
	case v.IsObject() && isNamed:
		f.object(path, object.Properties, v.ObjectValue())
	case v.IsArray() && t.Items != nil:
		for _, item := range v.ArrayValue() {
			f.value(each, *t.Items, item)
		}
	case v.IsObject() && t.AdditionalProperties != nil:
		for _, key := range v.ObjectValue().StableKeys() {
			if !bridgestate.IsReserved(key) {
				f.value(each, *t.AdditionalProperties, v.ObjectValue()[key])
			}
		}
	}
}
