package bridge

import (
	"context"
	"maps"
	"slices"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

// The SDKv2 bridge runs each field's Transform on state that has no delta, as it does on the program's inputs, so
// that the two compare equal. Migrated state has a delta, and so needs that done beforehand.

func hasTransform(field *tfbridge.SchemaInfo) bool {
	return field != nil && (field.Transform != nil || hasTransform(field.Elem) || anyTransform(field.Fields))
}

func anyTransform(fields map[string]*tfbridge.SchemaInfo) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(fields)), hasTransform)
}

// transformUpgraded runs the Transforms after the upgraders, since they are written for the current schema.
func (res *upstream) transformUpgraded(ctx context.Context, result Upgraded, id resource.ID) (Upgraded, error) {
	if err := checkCounts(result.Value(), res.shape, nil); err != nil {
		return nil, err
	}
	outputs, err := result.Outputs(ctx, nil)
	if err != nil {
		return nil, err
	}
	if result.AddDelta(ctx, outputs) != nil {
		return nil, errNoDelta
	}
	outputs = value.Plain(outputs)
	transformed := res.shape.transformed(resource.NewProperty(outputs)).ObjectValue()
	if sameState(outputs, transformed) {
		return result, nil
	}
	return res.upgradeView(ctx, outputs, outputs, view{state: transformed, version: res.version}, id)
}

// transformed returns a copy of v with the Transforms applied.
func (s *shape) transformed(v resource.PropertyValue) resource.PropertyValue {
	if s == nil || v.IsNull() {
		return v
	}
	if s.flattened && !v.IsArray() {
		wrapped := s.transformed(resource.NewProperty([]resource.PropertyValue{v}))
		if wrapped.IsArray() && len(wrapped.ArrayValue()) == 1 {
			return wrapped.ArrayValue()[0]
		}
		return v
	}
	v = s.normalized(v)
	switch content := v.V.(type) {
	case []resource.PropertyValue:
		items := slices.Clone(content)
		for i, item := range items {
			items[i] = s.item().transformed(item)
		}
		return resource.NewProperty(items)
	case resource.PropertyMap:
		fields := maps.Clone(content)
		for key, field := range fields {
			inner := s.item()
			if s.kind == object {
				inner = s.field(key)
			}
			fields[key] = inner.transformed(field)
		}
		return resource.NewProperty(fields)
	}
	return v
}

// normalized runs one Transform. State may have been through it already, so the result counts only if a second run
// leaves it alone.
func (s *shape) normalized(v resource.PropertyValue) resource.PropertyValue {
	if s.info == nil || s.info.Transform == nil {
		return v
	}
	run := func(given resource.PropertyValue) (result resource.PropertyValue, ok bool) {
		err := CallHook("Transform", func() (err error) {
			result, err = s.info.Transform(value.Clone(resource.PropertyMap{"": given})[""])
			return err
		})
		return result, err == nil
	}
	if once, ok := run(v); ok {
		if twice, ok := run(once); ok && value.Equal(once, twice) {
			return once
		}
	}
	return v
}
