package rule

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// keyBy makes a list of objects into a map. A key has no mark of its own, so a secret one makes the whole map secret.
func (p *pass) keyBy(c *Change, list *node) (bool, error) {
	if !p.read(c.From).IsArray() {
		return false, nil
	}
	list.open()
	keyed := newObject()
	keyed.secret, keyed.encoded = list.secret, list.encoded
	for i, item := range list.items {
		at := slices.Concat(c.From, Path{i})
		field := p.look(item, at).child(c.Rule.Key)
		if field != nil && field.isSealed() {
			p.look(field, append(at, c.Rule.Key))
		}
		if p.sealed != nil || value.IsUnknown(item.value) || value.IsUnknown(field.content()) {
			return false, nil
		}
		key, problem := mapKey(field, keyed)
		if problem != "" {
			return false, &Error{
				Problem: fmt.Sprintf("%s cannot become a map, because the %s of item %d %s",
					p.show(c.From, c.Rule.Path), c.Rule.Key, i, problem),
				Fix: "Correct the item with the previous provider version, or the key of rule " + c.Rule.Title() + ".",
			}
		}
		keyed.fields[key] = item
		keyed.secret = keyed.secret || item.secret || field.secret
	}
	for _, item := range list.items {
		delete(item.fields, c.Rule.Key)
		item.setDefaulted(c.Rule.Key, false)
		item.dirty = true
	}
	// The delta of a map spells out its keys in plain text, so a secret map must do without one.
	if _, inSecret := p.find(c.From); !inSecret && !keyed.secret || len(list.items) == 0 {
		keyed.raw.kind = "map"
	}
	keyed.raw.flattened = list.raw.isFlattened()
	p.put(c.From, keyed)
	return true, nil
}

// mapKey returns the key that a field gives its item in a map, or why it gives none.
func mapKey(field, into *node) (key, problem string) {
	if field.isNull() {
		return "", "is missing"
	}
	text, problem := convert(field.value, "string")
	if problem != "" {
		return "", "is no key: " + problem
	}
	switch key = text.StringValue(); {
	case bridgestate.IsReserved(key) || key == resource.SigKey:
		return "", "is a name that Pulumi reserves"
	case into.fields[key] != nil:
		return "", "repeats an earlier one"
	}
	return key, ""
}

// keys makes a map into the sorted list of its keys, which is as secret as the map was.
func (p *pass) keys(at Path, n *node) bool {
	if v := p.read(at); !v.IsObject() || value.IsOpaque(v) {
		return false
	}
	list := newList()
	for _, key := range n.steps() {
		list.items = append(list.items, newNode(resource.NewPropertyValue(key)))
	}
	list.secret = n.secret
	list.encoded = n.encoded
	list.raw.flattened = n.raw.isFlattened()
	p.put(at, list)
	return true
}

// dissolves reports whether a keyBy or keys rule leaves no path that is sure to lead to the value at path.
func (r *Rule) dissolves(path Path) bool {
	if r.Kind != KeyBy && r.Kind != Keys || len(path) <= len(r.Path) || !Within(path, r.Path) {
		return false
	}
	rest := path[len(r.Path):]
	return r.Kind == Keys || rest[0] != Wildcard || len(rest) > 1 && rest[1] == r.Key
}

// losesKept reports whether a rule is a keyBy or keys on the way from a kept name. Neither can be undone: one forgets
// the order, and the other the values.
func (c Chain) losesKept(index int) bool {
	r := &c[index]
	if r.Kind != KeyBy && r.Kind != Keys {
		return false
	}
	for i := range c[:index] {
		if c[i].Keep != KeepNothing && Overlap(r.Path, c[i+1:index].Move(c[i].To)) {
			return true
		}
	}
	return c.appliesToProgram(index)
}
