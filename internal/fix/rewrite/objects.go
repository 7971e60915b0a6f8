package rewrite

import (
	"fmt"
	"slices"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/source"
	"github.com/stateshim/stateshim/internal/rule"
)

// partsOf lists an object, and all that is spread into it.
func partsOf(object *source.Value) []*source.Value {
	parts := []*source.Value{object}
	for _, spread := range object.Sources {
		for _, origin := range origins(spread) {
			if origin.Form == source.Object {
				parts = append(parts, partsOf(origin)...)
			} else if origin.Form == source.Other {
				parts = append(parts, origin)
			}
		}
	}
	return parts
}

// An entry is a field, with the part that has it and what becomes of it.
type entry struct {
	source.Field
	owner *source.Value
	node  *facts.Node
}

func (e entry) anchor() anchor { return anchor{e.Key, true} }

// moves reports whether the field is still to get another name or place.
func (e entry) moves() bool {
	if e.node == nil || e.node.To == nil || e.node.Manual != nil || e.node.Dead {
		return false
	}
	hasMovedInPlace := e.node.To[0] == e.node.Name() && e.is(source.Object)
	return !hasMovedInPlace
}

// head is the name that it will have in its object, as by [facts.Key].
func (e entry) head() string {
	if e.moves() {
		return facts.Key(e.node.To[0])
	}
	return facts.Key(e.Name)
}

// is reports whether its value has a form, whenever it is there.
func (e entry) is(form source.Form) bool {
	all := slices.DeleteFunc(origins(e.Value), func(v *source.Value) bool { return v.Form == source.Nothing })
	return e.Value != nil && formOf(e.Value) == form ||
		len(all) > 0 && !slices.ContainsFunc(all, func(v *source.Value) bool { return formOf(v) != form })
}

// hidesShape reports whether it is a string for a list or an object. A provider parses that only as a whole config value.
func (e entry) hidesShape() bool {
	return e.node.TakesJSON && slices.ContainsFunc(origins(e.Value), func(v *source.Value) bool { return v.Encoded })
}

func (v visit) object(whole *source.Value, n *facts.Node, parts []*source.Value) {
	var entries []entry
	for _, part := range parts {
		if changed := n.Changed(); part != whole && len(changed) > 0 && (part.Opaque || part.Form == source.Other) {
			v.leave(v.finding(part.Span, changed...), UnknownValue)
		}
		for _, f := range part.Fields {
			entries = append(entries, entry{f, part, n.Child(f.Name, v.syntax.Spell)})
		}
	}
	byHead := map[string][]entry{}
	for _, e := range entries {
		byHead[e.head()] = append(byHead[e.head()], e)
	}
	for _, e := range entries {
		if e.moves() && len(e.node.To) > 1 {
			v.nest(e, byHead[e.head()])
		} else {
			v.field(e, byHead[e.head()])
		}
		if e.node != nil && (e.node.Manual != nil || e.node.Dead) {
			v.value(e.Value, nil)
		} else {
			v.value(e.Value, e.node)
		}
	}
}

// field takes all entries that will have its name.
func (v visit) field(e entry, namesakes []entry) {
	if !e.node.Changes() {
		v.keep(e.anchor())
		return
	}
	f := v.finding(e.Key, e.node)
	shape, obstacle := reshaping(e)
	isRival := func(other entry) bool { return facts.Key(other.Name) != facts.Key(e.Name) }
	switch {
	case e.node.Manual != nil:
		obstacle = NoEdit
	case e.node.Dead:
		obstacle = None
	case e.moves() && slices.ContainsFunc(namesakes, isRival):
		obstacle = Taken
	case obstacle == None && !e.moves() && !shape.wraps && shape.lists == nil:
		v.keep(e.anchor())
		return
	}
	if obstacle == None && e.Pinned {
		obstacle = Pinned
	}
	switch {
	case obstacle != None:
		v.leave(f, obstacle, e.anchor())
	case e.node.Dead:
		v.edit(f, map[anchor]string{e.anchor(): dropped}, v.cut(e))
	default:
		v.place(e, shape, nil)
	}
}

// place gives a field its new name and shape. Those beside it go into the same new object.
func (v visit) place(e entry, shape reshape, beside []entry) {
	to := source.Placement{Path: []string{e.Name}, InList: shape.wraps}
	if e.moves() {
		to.Path = e.node.To
	} else if e.node.Name() != rule.Wildcard {
		to.Path = []string{e.node.Name()}
	}
	wishes := map[anchor]string{e.anchor(): fmt.Sprint(to.Path, shape.wraps, shape.lists != nil, len(beside))}
	var parts [][]source.Edit
	f := v.finding(e.Key, e.node)
	for _, other := range beside {
		to.Beside = append(to.Beside, other.moved())
		wishes[other.anchor()] = fmt.Sprint(other.node.To, e.Key)
		parts = append(parts, v.cut(other))
		f = v.finding(e.Key, append(f.Nodes, other.node)...)
	}
	if e.moves() || shape.wraps {
		parts = append(parts, v.syntax.Field(e.owner, e.Field, to))
	}
	for _, list := range shape.lists {
		wishes[anchor{Span: list.Span}] = "unwrap"
		parts = append(parts, v.syntax.Unwrap(list))
	}
	v.edit(f, wishes, parts...)
}

// A reshape is what a field's value needs: to go into a list, or to have its lists unwrapped.
type reshape struct {
	wraps bool
	lists []*source.Value
}

func reshaping(e entry) (reshape, Obstacle) {
	all := origins(e.Value)
	switch {
	case e.hidesShape() && (e.node.Wrap || e.node.Unwrap):
		return reshape{}, UnknownValue
	case e.node.Wrap && !e.is(source.List):
		// Under a name that stays, only its type tells whether a value has been wrapped already.
		isDoubtful := func(v *source.Value) bool {
			form := formOf(v)
			return form == source.Nothing || form == source.List || form == "" && !e.moves() && !v.IsRead
		}
		if e.Value == nil || slices.ContainsFunc(all, isDoubtful) {
			return reshape{}, UnknownValue
		}
		return reshape{wraps: true}, None
	case e.node.Unwrap:
		return unwrapping(all)
	}
	return reshape{}, None
}

func unwrapping(all []*source.Value) (shape reshape, obstacle Obstacle) {
	for _, v := range all {
		switch form := formOf(v); {
		case form != source.List && form != "":
		case v.Form != source.List || v.Opaque:
			return reshape{}, UnknownValue
		case len(v.Items) != 1 || len(v.Sources) > 0:
			return reshape{}, SeveralItems
		case v.Pinned:
			return reshape{}, Pinned
		default:
			shape.lists = append(shape.lists, v)
		}
	}
	return shape, None
}
