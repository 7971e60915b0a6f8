package python

import (
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/source"
)

func (s syntax) Mention(m source.Mention, to source.Member) []source.Edit {
	path := spelledPath(m.Path, to.Path)
	written := slices.IndexFunc(m.Spans, func(span source.Span) bool { return span.File != "" })
	isUnspellable := func(name string) bool { return !identifier.MatchString(name) }
	if written < 0 || written >= len(path) || !slices.Equal(m.Path[:written], path[:written]) || slices.ContainsFunc(path, isUnspellable) {
		return nil
	}

	last := m.Spans[len(m.Spans)-1]
	switch m.Style {
	case styleAttribute:
		return []source.Edit{edit(last.File, m.Spans[written].Start, last.End, strings.Join(path[written:], "."))}
	case styleImported, styleAliased:
		return imported(m, path, written)
	}
	return nil
}

// imported keeps the name that an import binds, so that it can clash with no other, and its uses need no edit.
func imported(m source.Mention, path []string, written int) []source.Edit {
	end := len(m.Path) - 1
	name := path[len(path)-1]
	if m.Style == styleImported && name != m.Path[end] {
		name += " as " + m.Path[end]
	}
	edits := []source.Edit{{Span: m.Spans[end], Text: name}}
	modules := path[written : len(path)-1]
	switch {
	case slices.Equal(modules, m.Path[written:end]):
		return edits
	case len(modules) == 0 || written == end:
		return nil
	}
	return append(edits, edit(m.Spans[end].File, m.Spans[written].Start, m.Spans[end-1].End, strings.Join(modules, ".")))
}

// spelledPath has modules, then a function or a class, and then perhaps a constant.
func spelledPath(written, path []string) []string {
	member := len(path) - 1
	if class := slices.IndexFunc(written, isClass); class >= 0 {
		member = len(path) - len(written[class:])
	}
	spelled := slices.Clone(path)
	for i, name := range path {
		switch {
		case i < len(written) && name == written[i]:
		case i < member:
			spelled[i] = snakeCase(strings.ToLower(name))
		case i > member:
			spelled[i] = constantName(path[max(member, 0)], name)
		case !slices.ContainsFunc(written, isClass):
			spelled[i] = snakeCase(name)
		case name != "":
			spelled[i] = strings.ToUpper(name[:1]) + name[1:]
		}
	}
	return spelled
}
