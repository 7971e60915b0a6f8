package yaml

import (
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// separate widens the removal of each entry to its separator, so that what stays of each mapping is valid.
func separate(changes []change) []change {
	removed := map[*entry]bool{}
	var mappings []*node
	for _, c := range changes {
		if c.removes != nil {
			removed[c.removes] = true
			if !slices.Contains(mappings, c.in) {
				mappings = append(mappings, c.in)
			}
		}
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return c.removes != nil })

	for _, mapping := range mappings {
		firstKept := slices.IndexFunc(mapping.entries, func(e *entry) bool { return !removed[e] })
		if firstKept < 0 {
			changes = empty(mapping, changes)
			continue
		}
		for i, e := range mapping.entries {
			if removed[e] {
				for _, edit := range removal(mapping, i, i < firstKept) {
					changes = append(changes, change{Edit: edit})
				}
			}
		}
	}
	return changes
}

// removal takes out an entry with the separator after it if it leads the mapping, and else with the one before it.
func removal(mapping *node, i int, leads bool) []source.Edit {
	d, e := mapping.doc, mapping.entries[i]
	if !mapping.isFlow() {
		end := d.lineEnd(e.value.end)
		if leads {
			return []source.Edit{d.edit(e.key.outer, len(d.text)-len(strings.TrimLeft(d.text[end:], " \t\r\n")), "")}
		}
		above := strings.TrimSuffix(strings.TrimSuffix(d.text[:d.lineStart(e.key.outer)], "\n"), "\r")
		return []source.Edit{d.edit(len(above), end, "")}
	}

	if !leads {
		i--
	}
	from, to := mapping.entries[i].value.end, mapping.entries[i+1].key.outer
	separator := d.edit(from, to, "")
	if strings.Contains(d.text[from:to], "#") {
		comma := d.skip(from, "")
		separator = d.edit(comma, comma+1, "")
	}
	return []source.Edit{separator, {Span: e.span()}}
}

// empty takes out every entry of a mapping, which leaves the entries that are added to it, or else `{}`.
func empty(mapping *node, changes []change) []change {
	d := mapping.doc
	start, end := mapping.entries[0].key.outer, mapping.entries[len(mapping.entries)-1].value.end
	if !mapping.isFlow() {
		end = d.lineEnd(end)
	}
	if i := slices.IndexFunc(changes, func(c change) bool { return c.adds && c.in == mapping }); i >= 0 {
		changes[i].Text = strings.TrimLeft(changes[i].Text, ", \t\r\n")
		return append(changes, change{Edit: d.edit(start, end, "")})
	}
	if mapping.isFlow() {
		return append(changes, change{Edit: source.Edit{Span: mapping.span(), Text: "{}"}})
	}

	if e := mapping.in; e != nil && e.colon > 0 && d.blank(e.colon, start) {
		isBetween := func(c change) bool { return e.colon <= c.Span.Start && c.Span.Start <= start }
		if !slices.ContainsFunc(changes, isBetween) {
			return append(changes, change{Edit: d.edit(e.colon, end, " {}")})
		}
	}
	return append(changes, change{Edit: d.edit(start, end, "{}")})
}
