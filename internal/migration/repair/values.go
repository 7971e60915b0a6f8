package repair

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
	"github.com/stateshim/stateshim/internal/ruleset/ruletext"
	"github.com/stateshim/stateshim/internal/value"
)

// keysOf writes a path without its list indexes and wildcards, and with a separator at the end. Values are compared
// by it, since the order of a set, and whether a block is in a list, differ between state and the program.
func keysOf(path rule.Path) string {
	var keys strings.Builder
	for _, step := range path {
		if key, isKey := step.(string); isKey && key != rule.Wildcard {
			keys.WriteString(key + "\x00")
		}
	}
	return keys.String()
}

func quoted(path rule.Path) string { return ruletext.Quote(value.PathString(path)) }

// eachLeaf visits the scalars and the empty collections in v, bookkeeping aside.
func eachLeaf(path rule.Path, v resource.PropertyValue, visit func(keys string, leaf resource.PropertyValue)) {
	switch v, _ = value.Unwrap(v); {
	case value.IsBlank(v):
		visit(keysOf(path), v)
	case v.IsArray():
		for _, item := range v.ArrayValue() {
			eachLeaf(path, item, visit)
		}
	case v.IsObject():
		for key, item := range v.ObjectValue() {
			if !bridgestate.IsReserved(key) {
				eachLeaf(append(slices.Clip(path), string(key)), item, visit)
			}
		}
	default:
		visit(keysOf(path), v)
	}
}

// facts lists what m says at and below a path. An empty object counts: it is how a program chooses a block.
func facts(m resource.PropertyMap, path rule.Path) map[string]bool {
	found, prefix := map[string]bool{}, keysOf(path)
	eachLeaf(nil, resource.NewProperty(m), func(keys string, v resource.PropertyValue) {
		switch {
		case !strings.HasPrefix(keys, prefix):
		case v.IsObject():
			found[keys] = true
		case !value.IsBlank(v):
			found[fmt.Sprintf("%s%s %v", keys, value.TypeOf(v), v.V)] = true
		}
	})
	return found
}

// isZero matches what Terraform's SDK stores for an attribute that was not set.
func isZero(v resource.PropertyValue) bool {
	v, _ = value.Unwrap(v)
	return value.IsBlank(v) || v.V == false || v.V == 0.0
}

// givenKeys lists the places where the program gives a value, or gave one before.
func (s *search) givenKeys(a *attempt) []string {
	given := map[string]bool{}
	var walk func(path rule.Path, v resource.PropertyValue)
	walk = func(path rule.Path, v resource.PropertyValue) {
		switch v, _ = value.Unwrap(v); {
		case v.IsNull():
			return
		case v.IsArray():
			for _, item := range v.ArrayValue() {
				walk(path, item)
			}
		case v.IsObject():
			list, _ := value.Unwrap(v.ObjectValue()[bridgestate.DefaultsKey])
			defaults, _ := list.V.([]resource.PropertyValue)
			for key, item := range v.ObjectValue() {
				if !bridgestate.IsReserved(key) && !slices.Contains(defaults, resource.NewProperty(string(key))) {
					walk(append(slices.Clip(path), string(key)), item)
				}
			}
		}
		given[keysOf(path)] = true
	}
	walk(nil, resource.NewProperty(a.Program))
	walk(nil, resource.NewProperty(a.Ruled.Inputs))
	return slices.Sorted(maps.Keys(given))
}

// A slot is a property that the schema has, in an object that the stored outputs have.
type slot struct {
	path     rule.Path // with wildcards
	property schema.PropertySpec
	value    resource.PropertyValue
	// lacking means that state does not even know of the property.
	lacking bool
}

// slots lists those of some outputs. One that is in a list comes once for each element.
func (s *search) slots(outputs resource.PropertyMap) (all []slot) {
	var inside func(rule.Path, schema.TypeSpec, resource.PropertyValue)
	object := func(path rule.Path, properties map[string]schema.PropertySpec, m resource.PropertyMap) {
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			key, at := resource.PropertyKey(name), append(slices.Clip(path), name)
			v, present := m[key]
			lacking := !present && (path != nil || !bridgestate.DeltaHas(m, key))
			all = append(all, slot{at, properties[name], v, lacking})
			inside(at, properties[name].TypeSpec, v)
		}
	}
	inside = func(path rule.Path, t schema.TypeSpec, v resource.PropertyValue) {
		v, _ = value.Unwrap(v)
		if _, named, isNamed := pschema.Referenced(s.spec, t); isNamed && v.IsObject() {
			object(path, named.Properties, v.ObjectValue())
		} else if v.IsArray() && t.Items != nil {
			for _, item := range v.ArrayValue() {
				inside(append(slices.Clip(path), rule.Wildcard), *t.Items, item)
			}
		}
	}
	object(nil, s.resource.Properties, outputs)
	return all
}

// differing lists the slots that the diff names, and those that are in the properties that it names.
func (s *search) differing(a *attempt) (named, within []slot) {
	if a.Err != nil {
		return nil, nil
	}
	texts, keys := rpc.DifferingKeys(a.Diff), map[string]bool{}
	for _, text := range texts {
		if path, err := resource.ParsePropertyPath(text); err == nil {
			keys[keysOf(path)] = true
		}
	}
	roots := rpc.Roots(texts)
	for _, slot := range s.slots(a.Ruled.Outputs) {
		if keys[keysOf(slot.path)] {
			named = append(named, slot)
		}
		if slices.Contains(roots, rule.Root(slot.path)) {
			within = append(within, slot)
		}
	}
	return named, within
}

// distinct leaves out each repair that an earlier one repeats.
func distinct(repairs ...[]Repair) (all []Repair) {
	for _, r := range slices.Concat(repairs...) {
		if !slices.ContainsFunc(all, func(have Repair) bool { return have.Rule == r.Rule }) {
			all = append(all, r)
		}
	}
	return all
}
