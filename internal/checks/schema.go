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
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
)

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

// requiredBeside lists the required names of the input object that has the last step of a path.
func (s typeSchema) requiredBeside(path rule.Path) []string {
	if len(path) == 1 {
		return s.RequiredInputs
	}
	parent, _ := s.property(path[:len(path)-1])
	_, object, _ := pschema.Referenced(s.spec, parent.TypeSpec)
	return object.Required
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
