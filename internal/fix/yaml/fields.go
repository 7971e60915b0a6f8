package yaml

import (
	"encoding/json"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/fix/source"
)

func (s *syntax) Field(_ *source.Value, described source.Field, to source.Placement) []source.Edit {
	f, has := s.fields[described.Span]
	if !has || !f.editable() || len(to.Path) == 0 || slices.ContainsFunc(to.Path, s.isSpecial) {
		return nil
	}
	reshapes := len(to.Path) > 1 || to.InList
	if reshapes && f.isParsed() {
		return nil
	}
	path := slices.Clone(to.Path)
	path[0] = f.prefix + path[0]

	switch {
	case !f.inProject || !reshapes:
		return s.place(f.entry, path, to)
	case f.value != f.entry.value:
		if f.entry.value.anchor != nil || f.entry.value.Anchor != "" || f.entry.value.get("type") != nil {
			return nil
		}
		inner := s.place(f.value.in, slices.Concat([]string{"value"}, path[1:]), to)
		if inner == nil {
			return nil
		}
		return append(s.place(f.entry, path[:1], source.Placement{}), inner...)
	case f.isDeclaration():
		return nil
	case len(path) > 1:
		path = slices.Insert(path, 1, "value")
	}
	return s.place(f.entry, path, to)
}

// editable is false for the rare ways to write a key: with `?`, an anchor, a tag or an alias, or with no braces in a list.
func (e *entry) editable() bool {
	isLonePair := e.owner.isFlow() && !e.owner.bracketed()
	return e.colon > 0 && e.key.Kind == yaml.ScalarNode && e.key.outer == e.key.start && !isLonePair &&
		!strings.HasSuffix(strings.TrimRight(e.key.doc.text[:e.key.start], " "), "?")
}

// isParsed tells whether a config value is a string such as "80". A provider may parse that, but not inside an object or list.
func (f field) isParsed() bool {
	n := f.value.resolved()
	return f.prefix != "" && formOf(n) == source.String && json.Valid([]byte(n.Value))
}

// isDeclaration tells whether a key in the project's own config has a mapping with no `value:`.
func (f field) isDeclaration() bool {
	return f.inProject && f.value == f.entry.value && f.value.resolved().Kind == yaml.MappingNode
}

// place gives an entry the keys of a path, and the rest of a placement.
func (s *syntax) place(e *entry, path []string, to source.Placement) []source.Edit {
	d := e.key.doc
	if !e.editable() || len(path) == 1 && len(to.Beside) > 0 {
		return nil
	}
	beside, ok := s.pairs(to.Beside, e.owner, e)
	if !ok {
		return nil
	}

	depth := len(path) - 1
	deeper := depth * d.step()
	keys := quote(path[0], e.key.Style)
	for i, name := range path[1:] {
		opening, separator := ": {", ", "
		if !e.owner.isFlow() {
			separator = d.newline(d.column(e.key.start) + (i+1)*d.step())
			opening = ":" + separator
		}
		keys += opening
		if i == depth-1 && len(beside) > 0 {
			keys += strings.Join(beside, separator) + separator
		}
		keys += quote(name, e.key.Style)
	}

	var edits []source.Edit
	if depth > 0 || path[0] != e.name() {
		l := layout{in: e.owner, carries: len(beside) > 0}
		if !e.owner.isFlow() {
			l.shift = shift{e.colon, e.value.end, deeper}
		}
		edits = append(edits, laidOut(d.edit(e.key.start, e.key.end, keys), l))
	}
	closing := ""
	if e.owner.isFlow() {
		closing = strings.Repeat("}", depth)
	}
	if to.InList {
		opening, bracket, ok := openList(e, deeper)
		if !ok {
			return nil
		}
		edits = append(edits, opening)
		closing = bracket + closing
	}
	if closing != "" {
		edits = append(edits, laidOut(d.edit(e.value.end, e.value.end, closing), layout{in: e.value}))
	}
	return edits
}

// step is by how many columns the file indents a mapping.
func (d *document) step() int {
	for _, e := range d.root.entries {
		if e.value.isBlockCollection() && len(e.value.entries) > 0 {
			return max(1, d.column(e.value.start)-d.column(e.key.outer))
		}
	}
	return 2
}

// pairs writes moved fields for a mapping, with keys like the model's.
func (s *syntax) pairs(moved []source.Moved, mapping *node, model *entry) (pairs []string, ok bool) {
	style := yaml.DoubleQuotedStyle // an empty mapping may be JSON
	if model != nil {
		style = model.key.Style
	} else if !mapping.doc.root.isFlow() {
		style = 0
	}

	for _, m := range moved {
		from, has := s.fields[m.From.Span]
		if !has || s.isSpecial(m.Name) || from.isParsed() || from.isDeclaration() {
			return nil, false
		}
		value, ok := from.value.inline(mapping.isFlow())
		if !ok {
			return nil, false
		}
		pairs = append(pairs, quote(m.Name, style)+": "+value)
	}
	return pairs, true
}

// inline is the text of a value that is on one line, for use after a key.
func (n *node) inline(inFlow bool) (text string, ok bool) {
	if !n.onOneLine() || n.hasAnchors() || n.anchor != nil || n.isBlockScalar() {
		return "", false
	}
	text = n.doc.text[n.outer:n.end]
	switch {
	case n.isBlockCollection() && len(n.entries) == 1: // such as a secret
		e := n.entries[0]
		value, ok := e.value.inline(true)
		return "{" + quote(e.name(), e.key.Style) + ": " + value + "}", ok
	case n.isBlockCollection() && len(n.items) == 1:
		item, ok := n.items[0].inline(true)
		return "[" + item + "]", ok
	case inFlow && !n.fitsFlow():
		text = quote(n.Value, yaml.DoubleQuotedStyle)
		return text, strings.Contains(text, n.Value) // so that [carry] finds it
	}
	return text, true
}

func (s *syntax) Add(object *source.Value, moved []source.Moved) []source.Edit {
	n := s.nodes[object.Span]
	if n == nil || n.Kind != yaml.MappingNode || n.Anchor != "" || n.endsOpen() {
		return nil
	}
	d := n.doc
	var last *entry
	if len(n.entries) > 0 {
		last = n.entries[len(n.entries)-1]
	}
	pairs, ok := s.pairs(moved, n, last)
	if !ok || last != nil && !last.editable() {
		return nil
	}
	if last == nil {
		return []source.Edit{laidOut(d.edit(n.start+1, n.start+1, strings.Join(pairs, ", ")), layout{in: n, carries: true})}
	}

	at, separator := last.value.end, ", "
	if !n.isFlow() {
		at = d.lineEnd(at)
		separator = d.newline(d.column(last.key.start))
	} else if d.startsLine(last.key.start) {
		separator = "," + d.newline(0) + d.indentation(last.key.start)
	}
	return []source.Edit{laidOut(d.edit(at, at, separator+strings.Join(pairs, separator)), layout{in: n, adds: true, carries: true})}
}

// Remove gives the field's lines. Its true separator is chosen in [layout.Apply], which knows the neighbours that stay.
func (s *syntax) Remove(_ *source.Value, described source.Field) []source.Edit {
	f, has := s.fields[described.Span]
	if !has || !f.editable() || f.entry.value.hasAnchors() {
		return nil
	}
	if i := slices.Index(f.owner.entries, f.entry); i > 0 && f.owner.entries[i-1].value.endsOpen() {
		return nil
	}
	d, span := f.key.doc, f.span()
	if d.startsLine(span.Start) {
		span.Start = max(0, d.lineStart(span.Start)-len("\n"))
	} else if !f.owner.isFlow() {
		span.End += strings.Index(d.text[span.End:], "\n") + 1
	}
	return []source.Edit{laidOut(source.Edit{Span: span}, layout{in: f.owner, removes: f.entry})}
}
