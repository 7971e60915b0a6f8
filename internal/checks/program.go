package checks

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
)

// programOf is some inputs, less what the provider filled in.
func programOf(inputs resource.PropertyMap) resource.PropertyMap {
	return withoutFields(resource.NewProperty(inputs), func(m resource.PropertyMap, key resource.PropertyKey) bool {
		defaults, _ := m[bridgestate.DefaultsKey].V.([]resource.PropertyValue)
		isDefault := slices.ContainsFunc(defaults, resource.NewProperty(string(key)).DeepEquals)
		return isDefault || bridgestate.IsReserved(key)
	}).ObjectValue()
}

// withoutFields leaves some fields out of each object in a value.
func withoutFields(
	v resource.PropertyValue, isLeftOut func(resource.PropertyMap, resource.PropertyKey) bool,
) resource.PropertyValue {
	switch inner := v.V.(type) {
	case *resource.Secret:
		return resource.MakeSecret(withoutFields(inner.Element, isLeftOut))
	case []resource.PropertyValue:
		items := make([]resource.PropertyValue, len(inner))
		for i, item := range inner {
			items[i] = withoutFields(item, isLeftOut)
		}
		return resource.NewProperty(items)
	case resource.PropertyMap:
		kept := resource.PropertyMap{}
		for key, field := range inner {
			if !isLeftOut(inner, key) {
				kept[key] = withoutFields(field, isLeftOut)
			}
		}
		return resource.NewProperty(kept)
	}
	return v
}

// filled is m with the fields that only defaults has, also in its objects.
func filled(m, defaults resource.PropertyMap) resource.PropertyMap {
	m = m.Copy()
	for key, v := range defaults {
		if m[key].IsObject() && v.IsObject() {
			m[key] = resource.NewProperty(filled(m[key].ObjectValue(), v.ObjectValue()))
		} else if !m.HasValue(key) {
			m[key] = v
		}
	}
	return m
}

// fitting leaves out each property that holds a misfit.
func fitting(m resource.PropertyMap, misfits func(resource.PropertyMap) []pschema.Misfit) resource.PropertyMap {
	m = m.Copy()
	for _, misfit := range misfits(m) {
		delete(m, rule.Root(misfit.Path))
	}
	return m
}
