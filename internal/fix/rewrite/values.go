package rewrite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/source"
	"github.com/stateshim/stateshim/internal/schema/compare"
)

// origins lists what an expression can be: literals, and the expressions that cannot be followed.
func origins(v *source.Value) (all []*source.Value) {
	if v == nil {
		return nil
	}
	if v.Form != source.Other || v.Opaque || len(v.Sources) == 0 {
		all = append(all, v)
	}
	if v.Form == source.Other {
		for _, from := range v.Sources {
			all = append(all, origins(from)...)
		}
	}
	return all
}

// formOf is empty if it is not known what a value is when the program runs.
func formOf(v *source.Value) source.Form {
	if v.Form != source.Other {
		return v.Form
	}
	return v.Type
}

// value edits what is inside a value. Its own name and shape are its field's business.
func (v visit) value(given *source.Value, n *facts.Node) {
	for _, origin := range origins(given) {
		v.contents(origin, n)
		if origin.Form == source.Object {
			v.missing(origin, objectNode(n))
		}
	}
}

// objectNode is the node for an object, which may already stand in the place of its list.
func objectNode(n *facts.Node) *facts.Node {
	if n != nil && n.Unwrap {
		return n.Element()
	}
	return n
}

func (v visit) contents(given *source.Value, n *facts.Node) {
	isUnseen := given.Opaque || given.Form == source.Other || given.Form == source.String
	if changed := n.Changed(); isUnseen && len(changed) > 0 {
		v.leave(v.finding(given.Span, changed...), UnknownValue)
	}
	switch given.Form {
	case source.Object:
		v.object(given, objectNode(n), partsOf(given))
	case source.List:
		v.list(given, n)
	case source.Nothing:
	default:
		v.scalar(given, n)
	}
}

func (v visit) list(given *source.Value, n *facts.Node) {
	if n == nil || !n.Unwrap {
		v.keep(anchor{Span: given.Span})
	}
	item := n.Element()
	if n != nil && n.Wrap { // it has been wrapped already
		item = &facts.Node{Path: n.Path, Inner: n.Inner, Wanted: n.Wanted}
	}
	for _, each := range given.Items {
		if item != nil && (item.Wrap || item.Unwrap || item.Manual != nil) { // an item has no field to edit
			v.leave(v.finding(each.Span, item), NoEdit)
			continue
		}
		v.value(each, item)
	}
	for _, spread := range given.Sources {
		v.value(spread, n)
	}
}

var forms = map[compare.Shape]source.Form{compare.String: source.String, compare.Number: source.Number, compare.Bool: source.Bool}

func (v visit) scalar(given *source.Value, n *facts.Node) {
	at := anchor{Span: given.Span}
	if n == nil {
		v.keep(at)
		return
	}
	f := v.finding(given.Span, n)
	respelled, isConstant := n.Constants[strings.ToLower(given.Text)]
	var to resource.PropertyValue
	switch isLiteral := given.Form != source.Other; {
	case isLiteral && slices.Contains(n.Refused, given.Text):
		v.leave(f, RefusedValue, at)
		return
	case isLiteral && isConstant && respelled != given.Text:
		to = resource.NewProperty(respelled)
	case n.Convert == "" || formOf(given) == forms[n.Convert]:
		v.keep(at)
		return
	case isLiteral:
		to = converted(given.Text, n.Convert)
	}

	switch {
	case to.IsNull():
		v.leave(f, UnknownValue, at)
	case given.Pinned:
		v.leave(f, Pinned, at)
	default:
		v.edit(f, map[anchor]string{at: to.TypeString() + to.String()}, v.syntax.Literal(given, to))
	}
}

// converted is null unless a text says the same in another type.
func converted(text string, shape compare.Shape) resource.PropertyValue {
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case shape == compare.String:
		return resource.NewProperty(text)
	case shape == compare.Bool && (text == "true" || text == "false"):
		return resource.NewProperty(text == "true")
	case shape == compare.Number && err == nil && decimal.MatchString(text) && strconv.FormatFloat(number, 'f', -1, 64) == text:
		return resource.NewProperty(number)
	}
	return resource.NewNullProperty()
}

var decimal = regexp.MustCompile(`^-?[\d.]+$`)

// missing lists the fields that an object must now have, if all of it can be seen.
func (v visit) missing(object *source.Value, n *facts.Node) {
	parts := partsOf(object)
	if n == nil || slices.ContainsFunc(parts, func(p *source.Value) bool { return p.Opaque || p.Form == source.Other }) {
		return
	}
	given := map[string]bool{}
	for _, part := range parts {
		for _, f := range part.Fields {
			given[facts.Key(f.Name)] = true
			if child := n.Child(f.Name, v.syntax.Spell); child != nil {
				given[facts.Key(child.Place()[0])] = true
			}
		}
	}
	for i, w := range n.Wanted {
		name := w.Name
		if child := n.Inner[name]; child != nil {
			name = child.Place()[0]
		}
		if !v.isPartial && !given[facts.Key(name)] {
			v.leave(Finding{Span: object.Span, Token: v.token, Wanted: &n.Wanted[i]}, NoEdit)
		}
	}
}
