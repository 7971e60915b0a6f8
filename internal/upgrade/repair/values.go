package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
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

// areSiblings reports whether two paths are in one object.
func areSiblings(a, b rule.Path) bool { return keysOf(a[:len(a)-1]) == keysOf(b[:len(b)-1]) }

// lastName is empty for a path that ends in a list.
func lastName(path rule.Path) string {
	name, _ := path[len(path)-1].(string)
	return name
}

// firstOf is the place of a path in the first element of each list.
func firstOf(path rule.Path) rule.Path {
	path = slices.Clone(path)
	for i, step := range path {
		if step == rule.Wildcard {
			path[i] = 0
		}
	}
	return path
}

// general has a wildcard for each index of a path.
func general(path rule.Path) rule.Path {
	path = slices.Clone(path)
	for i, step := range path {
		if _, isIndex := step.(int); isIndex {
			path[i] = rule.Wildcard
		}
	}
	return path
}

// visiblyDiffering lists the keys in which a program would see a difference, whichever side has the value.
func visiblyDiffering(a, b resource.PropertyMap) []resource.PropertyKey {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(value.VisiblyChangedKeys(a, b), value.VisiblyChangedKeys(b, a)))))
}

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
		case v.IsAsset():
			found[keys+"asset "+v.AssetValue().Hash] = true
		case v.IsArchive():
			found[keys+"archive "+v.ArchiveValue().Hash] = true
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

// withoutDefaults is stored inputs without what the bridge has filled in.
func withoutDefaults(inputs resource.PropertyMap) resource.PropertyMap {
	var strip func(resource.PropertyValue) resource.PropertyValue
	strip = func(v resource.PropertyValue) resource.PropertyValue {
		switch v, _ = value.Unwrap(v); {
		case v.IsObject():
			return resource.NewProperty(withoutDefaults(v.ObjectValue()))
		case v.IsArray():
			items := make([]resource.PropertyValue, len(v.ArrayValue()))
			for i, item := range v.ArrayValue() {
				items[i] = strip(item)
			}
			return resource.NewProperty(items)
		}
		return v
	}
	list, _ := value.Unwrap(inputs[bridgestate.DefaultsKey])
	defaults, _ := list.V.([]resource.PropertyValue)
	given := resource.PropertyMap{}
	for key, v := range inputs {
		if !bridgestate.IsReserved(key) && !slices.Contains(defaults, resource.NewProperty(string(key))) {
			given[key] = strip(v)
		}
	}
	return given
}

// givenKeys has the places where some inputs give a value.
func givenKeys(all ...resource.PropertyMap) map[string]bool {
	given := map[string]bool{}
	for _, inputs := range all {
		eachLeaf(nil, resource.NewProperty(withoutDefaults(inputs)), func(keys string, leaf resource.PropertyValue) {
			for i := range keys {
				if keys[i] == 0 && !leaf.IsNull() {
					given[keys[:i+1]] = true
				}
			}
		})
	}
	return given
}
