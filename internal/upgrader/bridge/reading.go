package bridge

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/valueshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
)

// A reading is one way to turn outputs back into what upstream wrote. Where upstream does not tell the type of an old
// version, as behind the dynamic bridge, there are several, and only its upgrader can choose.
type reading struct {
	written valueshim.Type
	edit    func(resource.PropertyMap) resource.PropertyMap
	// lossy means that it leaves out values, as the bridge does. Its result must not be stored.
	lossy bool
}

func asStored(m resource.PropertyMap) resource.PropertyMap { return m }

// otherReadings lists what to try after an upgrader has refused the outputs as they look.
func (res *upstream) otherReadings(ctx context.Context, hasDelta bool) []reading {
	// By the current type, a dynamic attribute is written with a type of its own.
	current := res.WrittenType(ctx, res.version)
	if hasDelta {
		return []reading{{written: current, edit: asStored}}
	}
	onForeign := func(edit valueEdit) func(resource.PropertyMap) resource.PropertyMap {
		return func(m resource.PropertyMap) resource.PropertyMap {
			return res.shape.editForeign(resource.NewProperty(m), edit).ObjectValue()
		}
	}
	return []reading{
		{written: current, edit: asStored},
		{edit: onForeign(asBlock)},
		{written: current, edit: onForeign(asBlock)},
		{written: current, edit: onForeign(nil), lossy: true},
	}
}

type valueEdit func(resource.PropertyValue) resource.PropertyValue

// editForeign returns a copy of v in which each field that the schema lacks is edited, or left out if edit is nil.
func (s *shape) editForeign(v resource.PropertyValue, edit valueEdit) resource.PropertyValue {
	if s == nil || s.kind == anything || s.kind == scalar {
		return v
	}
	switch content := v.V.(type) {
	case []resource.PropertyValue:
		items, inner := slices.Clone(content), s
		if s.kind == list {
			inner = s.item()
		}
		for i, item := range items {
			items[i] = inner.editForeign(item, edit)
		}
		return resource.NewProperty(items)
	case resource.PropertyMap:
		if s.kind == list {
			return s.item().editForeign(v, edit)
		}
		fields := make(resource.PropertyMap, len(content))
		for key, field := range content {
			switch {
			case s.kind == dictionary:
				fields[key] = s.item().editForeign(field, edit)
			case s.field(key) != nil || bridgestate.IsReserved(key):
				fields[key] = s.field(key).editForeign(field, edit)
			case edit != nil:
				fields[key] = edit(field)
			}
		}
		return resource.NewProperty(fields)
	}
	return v
}

// asBlock takes every object that is not in a list for the only item of one, which the bridge has flattened.
func asBlock(v resource.PropertyValue) resource.PropertyValue {
	if v.IsObject() {
		v = resource.NewProperty([]resource.PropertyValue{v})
	}
	items, isList := v.V.([]resource.PropertyValue)
	if !isList {
		return v
	}
	items = slices.Clone(items)
	for i, item := range items {
		if item.IsObject() {
			fields := resource.PropertyMap{}
			for key, field := range item.ObjectValue() {
				fields[key] = asBlock(field)
			}
			items[i] = resource.NewProperty(fields)
		}
	}
	return resource.NewProperty(items)
}
