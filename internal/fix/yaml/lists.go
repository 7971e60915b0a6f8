package yaml

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// openList starts a list around an entry's value, and gives the text that must end it. The key moves `deeper` columns.
func openList(e *entry, deeper int) (opening source.Edit, closing string, ok bool) {
	d, n := e.key.doc, e.value
	keyColumn := d.column(e.key.start)
	onKeyLine := n.outer <= d.lineEnd(e.colon)
	isIndentless := n.isBlockCollection() && d.column(n.start) <= keyColumn
	switch {
	case n.start == n.end || isIndentless || n.isBlockScalar() && !onKeyLine:
		return opening, "", false
	case e.owner.isFlow() || n.fitsFlow() && n.onOneLine():
		return d.edit(n.outer, n.outer, "["), "]", true
	case onKeyLine:
		dash := d.edit(e.colon, e.colon, d.newline(keyColumn+deeper+d.step())+"-")
		return laidOut(dash, layout{in: e.owner, shift: shift{n.outer, n.end, d.step()}}), "", true
	}
	dash := d.edit(n.outer, n.outer, "- ")
	return laidOut(dash, layout{in: n, shift: shift{n.outer, n.end, len("- ")}}), "", true
}

func (s *syntax) Unwrap(list *source.Value) []source.Edit {
	n := s.nodes[list.Span]
	if n == nil || len(n.items) != 1 || n.in == nil || !n.in.editable() || n.Style&yaml.TaggedStyle != 0 {
		return nil
	}
	item := n.items[0]
	hasTwoAnchors := n.Anchor != "" && (item.outer != item.start || item.anchor != nil)
	needsValueKey := s.fields[n.in.span()].inProject && item.resolved().Kind == yaml.MappingNode
	if item.start == item.end || hasTwoAnchors || needsValueKey {
		return nil
	}
	if n.isFlow() {
		return dropBrackets(n, item)
	}
	return dropDash(n, item)
}

func dropBrackets(list, item *node) []source.Edit {
	d := list.doc
	isLonePair := item.isFlow() && !item.bracketed()
	if isLonePair || !d.blank(list.start+1, item.outer) || strings.Contains(d.text[item.end:list.end], "#") {
		return nil
	}
	by := len(d.indentation(list.start)) - len(d.indentation(item.outer))
	return []source.Edit{
		laidOut(d.edit(list.start, item.outer, ""), layout{in: list, shift: shift{item.outer, item.end, min(by, 0)}}),
		d.edit(item.end, list.end, ""),
	}
}

func dropDash(list, item *node) []source.Edit {
	d, e := list.doc, list.in
	dash := list.start
	indented := d.column(dash) - d.column(e.key.start)
	startsBlock := item.isBlockCollection() && item.outer == item.start

	edit, by := d.edit(dash, dash+1, " "), 0
	switch {
	case !startsBlock && d.blank(e.colon, dash) && d.blank(dash+1, item.outer):
		edit, by = d.edit(e.colon, item.outer, " "), -indented
	case item.isBlockScalar():
		return nil
	case startsBlock && indented > 0 && d.blank(dash+1, item.outer):
		edit, by = d.edit(dash, item.outer, ""), d.column(dash)-d.column(item.outer)
	}
	return []source.Edit{laidOut(edit, layout{in: list, shift: shift{item.outer, item.end, by}})}
}
