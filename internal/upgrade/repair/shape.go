package repair

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A shape is a resource type in one schema. The zero value is one that is not known, which everything fits.
type shape struct {
	spec     *schema.PackageSpec
	token    tokens.Type
	resource schema.ResourceSpec
}

func shapeOf(spec *schema.PackageSpec, token tokens.Type) shape {
	if spec != nil {
		if res, known := spec.Resources[string(token)]; known {
			return shape{spec, token, res}
		}
	}
	return shape{}
}

func (sh shape) isKnown() bool { return sh.spec != nil }

// takes reports whether a program may give a property.
func (sh shape) takes(root resource.PropertyKey) bool {
	_, isInput := sh.resource.InputProperties[string(root)]
	return isInput || !sh.isKnown()
}

// has reports whether the type has an output or an input.
func (sh shape) has(path rule.Path) bool {
	return sh.isKnown() && pschema.Has(sh.spec, sh.token, path)
}

// A misfit is a stored value that the new schema has no place for.
type misfit struct {
	pschema.Misfit
	// only is set if the other side has a value there that fits.
	only rule.Side
	// isInput means that a program gave it.
	isInput bool
}

func (m misfit) isGone() bool { return m.Want == "" }

// condition matches the value as it is stored.
func (m misfit) condition() rule.Condition {
	if m.isGone() {
		return rule.Condition{Test: rule.Has, Path: m.Path}
	}
	return rule.Condition{Test: rule.Is, Path: m.Path, Type: value.TypeOf(m.Value)}
}

// misfits lists those of a state, outer ones only, each path once. A property that is gone and blank is none, and
// neither is the output with upstream's ID.
func (sh shape) misfits(state migrate.State) (all []misfit) {
	if !sh.isKnown() {
		return nil
	}
	holder := bridgestate.IDHolder(sh.token, state.Outputs)
	if bridgestate.IDOf(sh.token, state.Outputs) != string(state.ID) {
		holder = bridgestate.IDKey
	}
	matter := func(found []pschema.Misfit) []pschema.Misfit {
		return slices.DeleteFunc(found, func(m pschema.Misfit) bool {
			root := rule.Root(m.Path)
			return root == holder || strings.HasPrefix(string(root), "__") || m.Want == "" && value.IsBlank(m.Value)
		})
	}
	outputs := matter(pschema.Misfits(sh.spec, sh.resource.Properties, state.Outputs, true))
	inputs := matter(pschema.Misfits(sh.spec, sh.resource.InputProperties, state.Inputs, true))
	has := func(list []pschema.Misfit, path rule.Path) bool {
		return slices.ContainsFunc(list, func(m pschema.Misfit) bool { return keysOf(m.Path) == keysOf(path) })
	}
	// Other providers often store outputs that their schema leaves out.
	declaresAll := bridgestate.IsBridged(state.Inputs, state.Outputs) || bridgestate.IDOf(sh.token, state.Outputs) != ""
	for _, found := range slices.Concat(outputs, inputs) {
		m := misfit{Misfit: found, isInput: has(inputs, found.Path)}
		if !m.isInput && len(facts(state.Inputs, m.Path)) > 0 {
			m.only = rule.Outputs
		} else if !has(outputs, m.Path) && len(facts(state.Outputs, m.Path)) > 0 {
			m.only = rule.Inputs
		}
		isListed := slices.ContainsFunc(all, func(have misfit) bool { return keysOf(have.Path) == keysOf(m.Path) })
		if !isListed && (declaresAll || m.isInput || !m.isGone()) {
			all = append(all, m)
		}
	}
	return all
}

// A slot is a property that the schema has, in an object that the stored outputs have.
type slot struct {
	path     rule.Path // with wildcards
	property schema.PropertySpec
	value    resource.PropertyValue
}

// slots lists those of some outputs. One that is in a list comes once for each element.
func (sh shape) slots(outputs resource.PropertyMap) (all []slot) {
	var inside func(rule.Path, schema.TypeSpec, resource.PropertyValue)
	object := func(path rule.Path, properties map[string]schema.PropertySpec, m resource.PropertyMap) {
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			at := append(slices.Clip(path), name)
			v := m[resource.PropertyKey(name)]
			all = append(all, slot{at, properties[name], v})
			inside(at, properties[name].TypeSpec, v)
		}
	}
	inside = func(path rule.Path, t schema.TypeSpec, v resource.PropertyValue) {
		v, _ = value.Unwrap(v)
		if _, named, isNamed := pschema.Referenced(sh.spec, t); isNamed && v.IsObject() {
			object(path, named.Properties, v.ObjectValue())
		} else if v.IsArray() && t.Items != nil {
			for _, item := range v.ArrayValue() {
				inside(append(slices.Clip(path), rule.Wildcard), *t.Items, item)
			}
		}
	}
	object(nil, sh.resource.Properties, outputs)
	return all
}

// blockAt has the fields of a type, or of its elements, if those are blocks.
func (sh shape) blockAt(t schema.TypeSpec) (fields map[string]schema.PropertySpec, isBlock bool) {
	if t.Items != nil {
		t = *t.Items
	}
	if !sh.isKnown() {
		return nil, false
	}
	_, named, isNamed := pschema.Referenced(sh.spec, t)
	return named.Properties, isNamed && len(named.Properties) > 0
}
