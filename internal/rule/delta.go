package rule

import (
	"maps"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
)

// rawState is a node's part of the bridge's raw state delta, which says how to rebuild upstream's
// JSON from the outputs. A delta that does not fit its value crashes the bridge, or makes it ignore
// an edit, so each entry moves with its value.
type rawState struct {
	delta   resource.PropertyValue // as stored; null or empty for a value that stands for itself
	name    string                 // the upstream attribute, unless it is the key in snake case
	ignored bool                   // not part of the upstream state

	// Once the node is open:
	flattened bool                 // upstream holds it as a list of one
	kind      resource.PropertyKey // "obj" or "map"; empty if not known
	body      resource.PropertyMap // the stored entry of that kind
}

func member(v resource.PropertyValue, key resource.PropertyKey) resource.PropertyValue {
	return members(v)[key]
}

// members is empty for a secret. The bridge marks "replace" entries so, and their content is of no
// use once the value has changed.
func members(v resource.PropertyValue) resource.PropertyMap {
	m, _ := v.V.(resource.PropertyMap)
	return m
}

func entry(key resource.PropertyKey, v resource.PropertyValue) resource.PropertyValue {
	return resource.NewProperty(resource.PropertyMap{key: v})
}

func flattenedDelta(inner resource.PropertyValue) resource.PropertyValue {
	if inner.IsNull() {
		inner = resource.NewProperty(resource.PropertyMap{})
	}
	return entry("plu", entry("i", inner))
}

// unflatten strips the entry that makes the value a list of one, and reports whether it had one.
func (r *rawState) unflatten() bool {
	was := r.flattened
	r.flattened = false
	if plu := member(r.delta, "plu"); plu.IsObject() {
		r.delta, was = member(plu, "i"), true
	}
	return was
}

func (r *rawState) isFlattened() bool { return r.flattened || member(r.delta, "plu").IsObject() }

// shareDelta hands the entries of a node that has just opened to its children.
func (n *node) shareDelta() {
	raw := &n.raw
	raw.flattened = raw.unflatten()
	elements := member(member(raw.delta, "arr"), "el")
	for i, item := range n.items {
		item.raw.delta = member(elements, resource.PropertyKey(strconv.Itoa(i)))
	}
	for _, keys := range [][2]resource.PropertyKey{{"obj", "ps"}, {"map", "el"}} {
		kind, childrenKey := keys[0], keys[1]
		if raw.body == nil && member(raw.delta, kind).IsObject() {
			raw.kind, raw.body = kind, members(member(raw.delta, kind))
			ignored, _ := raw.body["ignored"].V.([]resource.PropertyValue)
			for key, field := range n.fields {
				field.raw.delta = member(raw.body[childrenKey], resource.PropertyKey(key))
				field.raw.name, _ = member(raw.body["renamed"], resource.PropertyKey(key)).V.(string)
				field.raw.ignored = slices.ContainsFunc(ignored, resource.NewProperty(key).DeepEquals)
			}
		}
	}
}

// closeDelta returns the delta for the node's present value. It is not known for an object that the
// old delta does not describe: only the schema can tell a block from a map.
func (n *node) closeDelta() (delta resource.PropertyValue, known bool) {
	describesValue := n.raw.delta.IsSecret() || len(members(n.raw.delta)) > 0
	if n.dirty || !describesValue {
		n.open()
	}
	switch {
	case !n.dirty && describesValue:
		delta, known = n.raw.delta, true
	case n.items != nil:
		delta, known = n.closeListDelta()
	case n.fields != nil:
		delta, known = n.closeObjectDelta()
	default:
		// A string, number, boolean or null stands for itself.
		known = !n.value.IsAsset() && !n.value.IsArchive()
	}
	if n.raw.flattened {
		delta = flattenedDelta(delta)
	}
	return delta, known
}

func (n *node) closeListDelta() (resource.PropertyValue, bool) {
	elements := resource.PropertyMap{}
	for i, item := range n.items {
		delta, known := item.closeDelta()
		if !known {
			return delta, false
		}
		if !delta.IsNull() {
			elements[resource.PropertyKey(strconv.Itoa(i))] = delta
		}
	}
	body := resource.PropertyMap{}
	setUnlessEmpty(body, "el", elements)
	return entry("arr", resource.NewProperty(body)), true
}

func (n *node) closeObjectDelta() (resource.PropertyValue, bool) {
	if n.raw.kind == "" {
		return resource.NewNullProperty(), false
	}
	children, renamed := resource.PropertyMap{}, resource.PropertyMap{}
	var ignored []resource.PropertyValue
	// Entries for attributes that never had an output stay, unless a value has taken their place.
	for key, delta := range members(n.raw.body["ps"]) {
		if _, had := n.value.ObjectValue()[key]; !had && n.fields[string(key)] == nil {
			children[key] = delta
			if name := member(n.raw.body["renamed"], key); name.IsString() {
				renamed[key] = name
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(n.fields)) {
		field := n.fields[key]
		if n.raw.kind == "obj" && bridgestate.IsReserved(key) {
			continue
		}
		if n.raw.kind == "obj" && field.raw.ignored {
			ignored = append(ignored, resource.NewProperty(key))
			continue
		}
		delta, known := field.closeDelta()
		if !known {
			return delta, false
		}
		if !delta.IsNull() {
			children[resource.PropertyKey(key)] = delta
		}
		if field.raw.name != "" {
			renamed[resource.PropertyKey(key)] = resource.NewProperty(field.raw.name)
		}
	}
	body := resource.PropertyMap{}
	if n.raw.kind == "map" {
		setUnlessEmpty(body, "el", children)
	} else {
		setUnlessEmpty(body, "ps", children)
		setUnlessEmpty(body, "renamed", renamed)
		if ignored != nil {
			body["ignored"] = resource.NewProperty(ignored)
		}
	}
	return entry(n.raw.kind, resource.NewProperty(body)), true
}

func setUnlessEmpty(m resource.PropertyMap, key resource.PropertyKey, v resource.PropertyMap) {
	if len(v) > 0 {
		m[key] = resource.NewProperty(v)
	}
}
