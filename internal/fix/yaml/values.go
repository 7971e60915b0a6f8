package yaml

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// values describes nodes, each once, and tells the syntax where they are.
type values struct {
	syntax *syntax
	pinned map[*node]bool
	// other describes a node that does not stand for itself, and reports whether it is one.
	other func(*node, *source.Value) bool
	known map[*node]*source.Value
	// open has the nodes that are being described.
	open map[*node]bool
}

func newValues(s *syntax, pinned map[*node]bool, other func(*node, *source.Value) bool) *values {
	return &values{syntax: s, pinned: pinned, other: other, known: map[*node]*source.Value{}, open: map[*node]bool{}}
}

func (vs *values) of(n *node) *source.Value {
	if vs.open[n] { // variables that hold each other
		return &source.Value{Span: n.span(), Form: source.Other, Opaque: true}
	}
	if v, has := vs.known[n]; has {
		return v
	}
	vs.open[n] = true
	defer delete(vs.open, n)

	v := &source.Value{Span: n.span(), Form: source.Other, Pinned: vs.pinned[n]}
	vs.known[n] = v
	vs.syntax.nodes[v.Span] = n
	if n.anchor != nil {
		vs.comesFrom(v, n.anchor)
	} else if !vs.other(n, v) {
		vs.literal(n, v)
	}
	return v
}

// comesFrom makes a value stand for a node.
func (vs *values) comesFrom(v *source.Value, n *node) {
	from := vs.of(n)
	v.Sources = []*source.Value{from}
	v.Type = from.Form
	if from.Form == source.Other {
		v.Type = from.Type
	}
}

func (vs *values) literal(n *node, v *source.Value) {
	v.Form = formOf(n)
	switch v.Form {
	case source.String:
		v.Text = n.Value
		if vs.syntax.interpolates {
			v.Text = strings.ReplaceAll(n.Value, "$$", "$")
		}
	case source.Number, source.Bool:
		v.Text = canonical(n)
	}

	for _, item := range n.items {
		v.Items = append(v.Items, vs.of(item))
	}
	for _, e := range n.entries {
		switch {
		case e.isMerge():
			for _, base := range e.merged() {
				v.Sources = append(v.Sources, vs.of(base))
			}
		case vs.syntax.interpolates && len(e.key.resolved().references()) > 0:
			v.Opaque = true
		default:
			v.Fields = append(v.Fields, vs.field(field{entry: e, value: e.value}))
		}
	}
}

func (vs *values) field(f field) source.Field {
	vs.syntax.fields[f.span()] = f
	return source.Field{
		Name:   strings.TrimPrefix(f.name(), f.prefix),
		Key:    f.key.span(),
		Span:   f.span(),
		Value:  vs.of(f.value),
		Pinned: vs.pinned[f.key],
	}
}

func formOf(n *node) source.Form {
	switch {
	case n.Kind == yaml.MappingNode:
		return source.Object
	case n.Kind == yaml.SequenceNode:
		return source.List
	}
	switch n.ShortTag() {
	case "!!null":
		return source.Nothing
	case "!!bool":
		return source.Bool
	case "!!int", "!!float":
		return source.Number
	}
	return source.String
}

// canonical spells a number or a bool in the usual way, since YAML also has True and 0x10.
func canonical(n *node) string {
	var value any
	if err := n.Decode(&value); err != nil {
		return n.Value
	}
	return fmt.Sprint(value)
}
