package checks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
)

func parseSchema(name string, text []byte) (*schema.PackageSpec, error) {
	const fix = "give the contents of a Pulumi schema.json"
	if len(text) == 0 {
		return nil, fmt.Errorf("%s is empty; %s", name, fix)
	}
	spec, err := pschema.Parse(text)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w; %s", name, err, fix)
	case len(spec.Resources) == 0:
		return nil, fmt.Errorf("%s has no resources; %s", name, fix)
	}
	return spec, nil
}

// A typeSchema is one resource type in one version's schema.
type typeSchema struct {
	spec *schema.PackageSpec
	schema.ResourceSpec
}

func (s typeSchema) hasInput(key resource.PropertyKey) bool {
	_, found := s.InputProperties[string(key)]
	return found
}

func (s typeSchema) inputMisfits(inputs resource.PropertyMap) []pschema.Misfit {
	return pschema.Misfits(s.spec, s.InputProperties, inputs, true)
}

// outputMisfits lets through outputs that the schema lacks: many providers store some.
func (s typeSchema) outputMisfits(outputs resource.PropertyMap) []pschema.Misfit {
	return pschema.Misfits(s.spec, s.Properties, outputs, false)
}

// describe gives the type and the default of the property at a path; it is empty if there is none.
func (s typeSchema) describe(path rule.Path) string {
	property, found := s.property(path)
	if !found {
		return ""
	}
	return fmt.Sprint(pschema.TypeOf(s.spec, property.TypeSpec), " ", property.Default)
}

// property is the input at a path, or else the output.
func (s typeSchema) property(path rule.Path) (schema.PropertySpec, bool) {
	property, found := s.InputProperties[string(rule.Root(path))]
	if !found {
		property, found = s.Properties[string(rule.Root(path))]
	}
	for _, step := range path[1:] {
		_, object, isNamed := pschema.Referenced(s.spec, property.TypeSpec)
		if element := cmp.Or(property.Items, property.AdditionalProperties); element != nil {
			property = schema.PropertySpec{TypeSpec: *element}
		} else if isNamed {
			property, found = object.Properties[fmt.Sprint(step)]
		}
	}
	return property, found
}

// marked gives a mark to each value that the schema calls secret. An old version may have stored it with none.
func (s typeSchema) marked(m resource.PropertyMap) resource.PropertyMap {
	return value.Map(resource.NewProperty(m), func(path rule.Path, v resource.PropertyValue) resource.PropertyValue {
		for i := range path {
			if property, _ := s.property(path[:i+1]); property.Secret || s.Properties[string(rule.Root(path))].Secret {
				return resource.MakeSecret(v)
			}
		}
		return v
	}).ObjectValue()
}

// fieldNames lists the keys in m of objects that have a named type.
func (s typeSchema) fieldNames(m resource.PropertyMap) (names []string) {
	value.Map(resource.NewProperty(m), func(path rule.Path, v resource.PropertyValue) resource.PropertyValue {
		for i := 1; i < len(path); i++ {
			parent, _ := s.property(path[:i])
			if _, _, isNamed := pschema.Referenced(s.spec, parent.TypeSpec); isNamed {
				names = append(names, fmt.Sprint(path[i]))
			}
		}
		return v
	})
	return names
}

// hasShapeOf compares names, types and defaults. It leaves out deprecated properties, which is what kept names are.
func (s typeSchema) hasShapeOf(other typeSchema) bool { return s.shape() == other.shape() }

func (s typeSchema) shape() string {
	var b strings.Builder
	seen := map[string]bool{}
	var object func(map[string]schema.PropertySpec)
	object = func(properties map[string]schema.PropertySpec) {
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			property := properties[name]
			if property.DeprecationMessage != "" {
				continue
			}
			fmt.Fprint(&b, name, " ", property.Default)
			for t := &property.TypeSpec; t != nil; t = cmp.Or(t.Items, t.AdditionalProperties) {
				b.WriteString(" " + pschema.TypeOf(s.spec, *t))
				if token, named, isNamed := pschema.Referenced(s.spec, *t); isNamed && !seen[token] {
					seen[token] = true
					object(named.Properties)
				}
			}
			b.WriteString(";")
		}
	}
	object(s.InputProperties)
	object(s.Properties)
	return b.String()
}
