package rule

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// A node is a value under edit, with all that must travel with it when it moves. Lists and objects
// open only where a rule looks, so a rule costs what it touches and the original is never changed.
type node struct {
	value  resource.PropertyValue // without its secret mark; out of date once dirty
	stored resource.PropertyValue // with its marks
	secret bool
	fields map[string]*node // non-nil in an open object
	items  []*node          // non-nil in an open list
	dirty  bool

	encoded   bool   // stored as JSON inside a string
	source    string // that string
	defaulted bool   // listed in the parent's __defaults; set only while it moves
	raw       rawState
}

func newNode(v resource.PropertyValue) *node {
	return new(node).hold(v)
}

func (n *node) hold(v resource.PropertyValue) *node {
	n.value, n.secret = value.Unwrap(v)
	n.stored = v
	return n
}

func newObject() *node {
	return &node{value: resource.NewProperty(resource.PropertyMap{}), fields: map[string]*node{}, dirty: true}
}

func newList(items ...*node) *node {
	return &node{
		value: resource.NewProperty([]resource.PropertyValue{}), items: append([]*node{}, items...), dirty: true,
	}
}

func (n *node) isNull() bool { return n == nil || n.value.IsNull() }

func (n *node) isSealed() bool {
	_, sealed := n.value.V.(value.Sealed)
	return sealed
}

func (n *node) open() {
	switch {
	case n.fields != nil || n.items != nil:
		return
	case n.value.IsObject():
		n.fields = make(map[string]*node, len(n.value.ObjectValue()))
		children := make([]node, len(n.value.ObjectValue())) // one allocation for all
		for key, field := range n.value.ObjectValue() {
			n.fields[string(key)] = children[len(n.fields)].hold(field)
		}
	case n.value.IsArray():
		n.items = make([]*node, len(n.value.ArrayValue()))
		children := make([]node, len(n.items))
		for i, item := range n.value.ArrayValue() {
			n.items[i] = children[i].hold(item)
		}
	default:
		return
	}
	if !n.raw.delta.IsNull() {
		n.shareDelta()
	}
}

func (n *node) child(step any) *node {
	n.open()
	switch step := step.(type) {
	case string:
		return n.fields[step]
	case int:
		if step < len(n.items) {
			return n.items[step]
		}
	}
	return nil
}

// steps lists what a wildcard stands for in n.
func (n *node) steps() Path {
	n.open()
	var steps Path
	for i := range n.items {
		steps = append(steps, i)
	}
	for _, key := range slices.Sorted(maps.Keys(n.fields)) {
		if !bridgestate.IsReserved(key) {
			steps = append(steps, key)
		}
	}
	return steps
}

// content is the node's present value, without its own secret mark or JSON encoding.
func (n *node) content() resource.PropertyValue {
	switch {
	case n == nil:
		return resource.NewNullProperty()
	case n.dirty && n.fields != nil:
		fields := make(resource.PropertyMap, len(n.fields))
		for key, field := range n.fields {
			fields[resource.PropertyKey(key)] = field.close()
		}
		return resource.NewProperty(fields)
	case n.dirty && n.items != nil:
		items := make([]resource.PropertyValue, len(n.items))
		for i, item := range n.items {
			items[i] = item.close()
		}
		return resource.NewProperty(items)
	}
	return n.value
}

// close is the node as it is stored.
func (n *node) close() resource.PropertyValue {
	if !n.dirty && !n.encoded && n.source == "" && n.secret == n.stored.IsSecret() {
		return n.stored
	}
	v := n.content()
	secret := n.secret
	if n.encoded {
		secret = secret || v.ContainsSecrets()
		v = n.encode(v)
	}
	if secret {
		return resource.MakeSecret(v)
	}
	return v
}

// defaults lists the fields of an open object that the bridge filled in.
func (n *node) defaults() []resource.PropertyValue {
	if list := n.fields[bridgestate.DefaultsKey].content(); list.IsArray() {
		return list.ArrayValue()
	}
	return nil
}

// setDefaulted adds key to the __defaults of an open object, or removes it, and reports whether it
// was there.
func (n *node) setDefaulted(key string, defaulted bool) (was bool) {
	name := resource.NewProperty(key)
	if !defaulted && len(n.defaults()) == 0 {
		return false
	}
	names := slices.DeleteFunc(slices.Clone(n.defaults()), name.DeepEquals)
	was = len(names) != len(n.defaults())
	if defaulted {
		at, _ := slices.BinarySearchFunc(names, name, func(a, b resource.PropertyValue) int {
			return strings.Compare(a.String(), b.String())
		})
		names = slices.Insert(names, at, name)
	}
	if was != defaulted {
		n.fields[bridgestate.DefaultsKey] = newNode(resource.NewProperty(names))
	}
	return was
}
