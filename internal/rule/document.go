package rule

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// A document is one property map under edit. Paths given to it have no wildcards, except in expand.
type document struct {
	root     *node
	original resource.PropertyMap
	config   bool // strings that hold a JSON object or list are entered
	hidden   bool // a secret mark surrounds the whole map
	// sealed is the first path at which a rule needed to look inside ciphertext.
	sealed Path
}

func newDocument(m resource.PropertyMap) *document {
	root := newNode(resource.NewProperty(m))
	root.raw.delta = m[bridgestate.DeltaKey]
	return &document{root: root, original: m}
}

// find returns the node at path, or nil, and whether a secret mark surrounds it.
func (d *document) find(path Path) (n *node, inSecret bool) {
	n = d.root
	for i, step := range path {
		inSecret = inSecret || n.secret
		if n = d.look(n, path[:i]).child(step); n == nil {
			return nil, inSecret
		}
	}
	return n, inSecret
}

// look prepares a node whose content matters.
func (d *document) look(n *node, path Path) *node {
	if n.isSealed() && d.sealed == nil {
		d.sealed = slices.Clone(path)
	}
	if d.config {
		n.decode()
	}
	return n
}

// read returns the content at path; null if there is none.
func (d *document) read(path Path) resource.PropertyValue {
	n, _ := d.find(path)
	if n == nil {
		return resource.NewNullProperty()
	}
	return d.look(n, path).content()
}

// expand lists the places that prefix followed by pattern stands for. Steps after the last
// wildcard need not exist.
func (d *document) expand(prefix, pattern Path) []Path {
	wild := slices.Index(pattern, any(Wildcard))
	if wild < 0 {
		return []Path{slices.Concat(prefix, pattern)}
	}
	container := slices.Concat(prefix, pattern[:wild])
	n, _ := d.find(container)
	if n == nil {
		return nil
	}
	var paths []Path
	for _, step := range d.look(n, container).steps() {
		paths = append(paths, d.expand(slices.Concat(container, Path{step}), pattern[wild+1:])...)
	}
	return paths
}

// show writes a path for a message. The keys of a secret map are as secret as its values.
func (d *document) show(path, pattern Path) string {
	if _, inSecret := d.find(path); inSecret || d.hidden {
		path = pattern
	}
	return value.PathString(path)
}

// edit returns the node at path, and marks the way there as changed. Missing objects are made.
func (d *document) edit(path Path) *node {
	n := d.root
	for i, step := range path {
		child := d.look(n, path[:i]).child(step)
		n.dirty = true
		if child.isNull() {
			object := newObject()
			object.secret = child != nil && child.secret
			child = n.attach(step, object)
		}
		n = child
	}
	d.look(n, path).open()
	n.dirty = true
	return n
}

// obstacle returns the first part of path that keeps put from writing there, and its node.
func (d *document) obstacle(path Path) (Path, *node) {
	n := d.root
	for i, step := range path {
		_, wantsList := step.(int)
		switch {
		case n.isNull():
			if wantsList {
				return path[:i], newNode(resource.NewNullProperty())
			}
			continue
		case wantsList && d.look(n, path[:i]).child(step) == nil,
			!wantsList && !d.look(n, path[:i]).value.IsObject():
			return path[:i], n
		}
		n = n.child(step)
	}
	return nil, nil
}

// put writes n at path, which has no obstacle.
func (d *document) put(path Path, n *node) {
	d.edit(path[:len(path)-1]).attach(path[len(path)-1], n)
}

// replace writes a new value for the node at path, which stays as secret as it was.
func (d *document) replace(path Path, v resource.PropertyValue) {
	n := newNode(v)
	n.dirty = true
	if old, _ := d.find(path); old != nil {
		n.secret = n.secret || old.secret
	}
	d.put(path, n)
}

// take removes the node at path, which exists.
func (d *document) take(path Path) { d.lift(path)() }

// lift takes out the node at path, which exists. In a list it leaves a gap, so that every index still means
// what it did. done closes the gap, unless something has filled it.
func (d *document) lift(path Path) (done func()) {
	n, inSecret := d.find(path)
	n.secret = n.secret || inSecret
	parent := d.edit(path[:len(path)-1])
	switch step := path[len(path)-1].(type) {
	case string:
		delete(parent.fields, step)
		n.defaulted = parent.setDefaulted(step, false)
	case int:
		gap := newNode(resource.NewNullProperty())
		parent.items[step] = gap
		return func() { parent.items = slices.DeleteFunc(parent.items, func(item *node) bool { return item == gap }) }
	}
	return func() {}
}

func (n *node) attach(step any, child *node) *node {
	switch step := step.(type) {
	case string:
		if old := n.fields[step]; old != nil && old.raw.name != "" {
			child.raw.name = old.raw.name
		}
		n.fields[step] = child
		if child.defaulted {
			n.setDefaulted(step, true)
			child.defaulted = false
		}
	case int:
		n.items[step] = child
	default:
		panic(fmt.Sprintf("path step of type %T", step))
	}
	return child
}

// close returns the edited map, with a delta that fits it; or the original if nothing changed.
func (d *document) close() resource.PropertyMap {
	if !d.root.dirty {
		return d.original
	}
	m := maps.Clone(d.root.content().ObjectValue())
	// A delta that describes no object is corrupt. Dropping it would hide that.
	if stored, had := d.original[bridgestate.DeltaKey]; !had || d.root.raw.kind == "" && !stored.IsSecret() {
		return m
	}
	if delta, known := d.root.closeDelta(); known {
		m[bridgestate.DeltaKey] = delta
		return m
	}
	// Without a delta the bridge goes by its schema. It would also take unlabelled state for
	// current, so the version that the delta implied is written out.
	delete(m, bridgestate.DeltaKey)
	if _, labelled := m[bridgestate.MetaKey]; !labelled {
		m[bridgestate.MetaKey] = bridgestate.Meta{}.WithVersion(0)
	}
	return m
}
