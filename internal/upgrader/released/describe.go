package released

import (
	"context"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// Describe returns outputs with a delta that is made from their shapes. With that the bridge hands upstream all of
// them, as they are. Without, it first drops and converts what does not fit its schema. The delta is exact if this
// version wrote the outputs. It returns nil if the provider does not say what its attributes are.
func (u *Upgrader) Describe(ctx context.Context, token tokens.Type, outputs resource.PropertyMap) resource.PropertyMap {
	root, known := u.mapping(ctx, token).resource(token)
	if !known || hasFiles(outputs) {
		return nil
	}
	if holder := bridgestate.IDHolder(token, outputs); holder != "" {
		if name, _ := root.field(string(holder)); name == "" {
			root.names = overrides{bridgestate.IDKey: {Name: string(holder)}}.over(root.names)
		}
	}
	described := outputs.Copy()
	described[bridgestate.DeltaKey] = root.describe(outputs)
	return described
}

// hasFiles matches what only the bridge can describe.
func hasFiles(outputs resource.PropertyMap) (found bool) {
	value.Map(resource.NewProperty(outputs), func(_ resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue {
		found = found || v.IsAsset() || v.IsArchive()
		return v
	})
	return found
}

func (b block) describe(fields resource.PropertyMap) resource.PropertyValue {
	deltas, renamed := resource.PropertyMap{}, resource.PropertyMap{}
	ignored := []resource.PropertyValue{}
	for _, key := range fields.StableKeys() {
		name, found := b.field(string(key))
		v, _ := value.Unwrap(fields[key])
		switch {
		case bridgestate.IsReserved(key):
			continue
		case name == "" && v.IsObject(): // nothing tells a block from a map
			ignored = append(ignored, resource.NewProperty(string(key)))
			continue
		case name != "":
			renamed[key] = resource.NewProperty(name)
		}
		if delta := found.describe(v); !delta.IsNull() {
			deltas[key] = delta
		}
	}
	return entry("obj", resource.PropertyMap{
		"ps": resource.NewProperty(deltas), "renamed": resource.NewProperty(renamed),
		"ignored": resource.NewProperty(ignored),
	})
}

// describe is null for a value that stands for itself.
func (p place) describe(v resource.PropertyValue) resource.PropertyValue {
	v, _ = value.Unwrap(v)
	elements := resource.PropertyMap{}
	addElement := func(key resource.PropertyKey, element resource.PropertyValue) {
		if delta := p.element().describe(element); !delta.IsNull() {
			elements[key] = delta
		}
	}
	switch {
	case v.IsNull():
		return v
	case v.IsArray():
		for i, item := range v.ArrayValue() {
			addElement(resource.PropertyKey(strconv.Itoa(i)), item)
		}
		return entry("arr", resource.PropertyMap{"el": resource.NewProperty(elements)})
	case p.isCollection() && (v.IsObject() || p.MaxItems == 1):
		inner := p.element().describe(v)
		if inner.IsNull() {
			inner = resource.NewProperty(resource.PropertyMap{})
		}
		return entry("plu", resource.PropertyMap{"i": inner})
	case !v.IsObject():
		return resource.NewNullProperty()
	case p.Type == mapType && p.Element.Resource == nil, p.Type == dynamicType:
		for key, item := range v.ObjectValue() {
			addElement(key, item)
		}
		return entry("map", resource.PropertyMap{"el": resource.NewProperty(elements)})
	}
	return p.block().describe(v.ObjectValue())
}

func entry(kind resource.PropertyKey, body resource.PropertyMap) resource.PropertyValue {
	return resource.NewProperty(resource.PropertyMap{kind: resource.NewProperty(body)})
}
