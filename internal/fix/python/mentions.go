package python

import (
	"fmt"
	"regexp"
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
	switch style, _, _ := strings.Cut(m.Style, " "); style {
	case styleModule:
		return s.throughModule(m, path)
	case styleAttribute:
		return []source.Edit{edit(last.File, m.Spans[written].Start, last.End, strings.Join(path[written:], "."))}
	case styleImported, styleAliased:
		return imported(m, path, written)
	}
	return nil
}

// throughModule edits a name such as sql.Database, where the module has been imported by itself.
func (s syntax) throughModule(m source.Mention, path []string) []source.Edit {
	root := m.Spans[0]
	last := m.Spans[len(m.Spans)-1]
	written := slices.IndexFunc(m.Spans, func(span source.Span) bool { return span != root })
	if written < len(path) && slices.Equal(m.Path[:written], path[:written]) {
		return []source.Edit{edit(root.File, m.Spans[written].Start, last.End, strings.Join(path[written:], "."))}
	}

	var firstImport int
	var sdk string
	if _, err := fmt.Sscanf(m.Style, styleModule+" %d %s", &firstImport, &sdk); err != nil {
		return nil
	}
	text, _ := s.files.Text(root.File) // the reader has had it
	statement := "from " + sdk + " import " + path[0]
	if mayClash := regexp.MustCompile(`(^|[^\w.])` + path[0] + `\b`).Match(text); mayClash {
		statement = "import " + sdk
		path = append([]string{sdk}, path...)
	}
	edits := []source.Edit{edit(root.File, root.Start, last.End, strings.Join(path, "."))}
	if !regexp.MustCompile(`(?m)^` + statement + `\r?$`).Match(text[:root.Start]) {
		edits = append(edits, edit(root.File, firstImport, firstImport, statement+string(lineEnd.Find(text))))
	}
	return edits
}

var lineEnd = regexp.MustCompile(`\r?\n`)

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
			spelled[i] = Spell(strings.ToLower(name))
		case i > member:
			spelled[i] = constantName(path[max(member, 0)], name)
		case !slices.ContainsFunc(written, isClass):
			spelled[i] = Spell(name)
		case name != "":
			spelled[i] = strings.ToUpper(name[:1]) + name[1:]
		}
	}
	return spelled
}
