package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// KeepOrder returns upgraded with each set in the order that it has in stored, and its delta adjusted.
// Terraform gives a set in any order, but to a program it is a list, and `subnets[0]` must stay what it was.
func KeepOrder(stored, upgraded resource.PropertyMap, isSet func(Path) bool) resource.PropertyMap {
	o := orderer{document: newDocument(upgraded), stored: stored, isSet: isSet}
	o.visit(nil, resource.NewProperty(stored))
	return o.close()
}

type orderer struct {
	*document
	stored resource.PropertyMap
	isSet  func(Path) bool
	// byContent has every stored list, to find one that has moved.
	byContent map[string][]resource.PropertyValue
}

// visit orders the sets at and below path. stored is what was in that place.
func (o *orderer) visit(path Path, stored resource.PropertyValue) {
	now := o.read(path)
	stored, _ = value.Unwrap(stored)
	if value.Equal(stored, now) {
		return
	}
	olds, wasList := stored.V.([]resource.PropertyValue)
	switch {
	case now.IsObject():
		if wasList && len(olds) == 1 {
			stored, _ = value.Unwrap(olds[0])
		}
		fields, _ := stored.V.(resource.PropertyMap)
		for key := range now.ObjectValue() {
			if !bridgestate.IsReserved(key) {
				o.visit(append(slices.Clip(path), string(key)), fields[key])
			}
		}
	case now.IsArray():
		if stored.IsObject() {
			olds = []resource.PropertyValue{stored}
		} else if len(olds) == 0 {
			olds = o.movedList(now)
		}
		for i, old := range o.reorder(path, olds, now.ArrayValue()) {
			o.visit(append(slices.Clip(path), i), old)
		}
	}
}

// reorder sorts the list at path if it is a set, and returns what each of its items was.
func (o *orderer) reorder(path Path, olds, items []resource.PropertyValue) []resource.PropertyValue {
	was := make([]resource.PropertyValue, len(items))
	origins, order := matchItems(olds, items), make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	if slices.IsSorted(origins) || !o.isSet(path) {
		copy(was, olds)
		for i, origin := range origins {
			if origin < len(olds) {
				was[i] = olds[origin]
			}
		}
		return was
	}
	slices.SortStableFunc(order, func(a, b int) int { return origins[a] - origins[b] })
	list := o.edit(path)
	before := slices.Clone(list.items)
	for to, from := range order {
		list.items[to] = before[from]
		if origins[from] < len(olds) {
			was[to] = olds[origins[from]]
		}
	}
	return was
}

// matchItems gives the index among olds of each item; len(olds) for one that is new.
func matchItems(olds, items []resource.PropertyValue) []int {
	free := map[string][]int{}
	for i, old := range olds {
		free[content(old)] = append(free[content(old)], i)
	}
	origins, taken := make([]int, len(items)), make([]bool, len(olds))
	var changed []int
	for i, item := range items {
		if key := content(item); len(free[key]) > 0 {
			origins[i], free[key] = free[key][0], free[key][1:]
			taken[origins[i]] = true
		} else {
			origins[i], changed = len(olds), append(changed, i)
		}
	}
	// An item that was changed goes with the old one whose values it has most of.
	const mostCompared = 1 << 20
	if len(changed)*len(olds) > mostCompared {
		return origins
	}
	type pair struct{ item, old, shared int }
	var pairs []pair
	for _, i := range changed {
		text := content(items[i])
		for j, old := range olds {
			p := pair{i, j, 0}
			for _, scalar := range scalars(old, nil) {
				if !taken[j] && strings.Contains(text, scalar) {
					p.shared += len(scalar)
				}
			}
			if p.shared > 0 {
				pairs = append(pairs, p)
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return b.shared - a.shared })
	for _, p := range pairs {
		if !taken[p.old] && origins[p.item] == len(olds) {
			origins[p.item], taken[p.old] = p.old, true
		}
	}
	return origins
}

// movedList finds the stored list, under any name, that has the same values as one with a new name.
func (o *orderer) movedList(list resource.PropertyValue) []resource.PropertyValue {
	if o.byContent == nil {
		o.byContent = map[string][]resource.PropertyValue{}
		o.index(resource.NewProperty(o.stored))
	}
	return o.byContent[content(list)]
}

func (o *orderer) index(v resource.PropertyValue) {
	v, _ = value.Unwrap(v)
	if items, isList := v.V.([]resource.PropertyValue); isList {
		for _, item := range items {
			o.index(item)
		}
		if len(items) > 1 {
			o.byContent[content(v)] = items
		}
	} else if v.IsObject() {
		for _, key := range v.ObjectValue().StableKeys() {
			if !bridgestate.IsReserved(key) {
				o.index(v.ObjectValue()[key])
			}
		}
	}
}

// content is the values in v, whatever their names and order, without the empty values that Terraform writes for
// unset attributes.
func content(v resource.PropertyValue) string {
	return strings.Join(slices.Sorted(slices.Values(scalars(v, nil))), "\x00")
}

func scalars(v resource.PropertyValue, found []string) []string {
	v, _ = value.Unwrap(v)
	switch v := v.V.(type) {
	case []resource.PropertyValue:
		for _, item := range v {
			found = scalars(item, found)
		}
	case resource.PropertyMap:
		for _, field := range v {
			found = scalars(field, found)
		}
	case string, float64, bool:
		if v != "" && v != 0.0 && v != false {
			found = append(found, fmt.Sprint(v))
		}
	}
	return found
}
