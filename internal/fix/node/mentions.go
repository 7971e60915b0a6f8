package node

import (
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// The styles of mentions.
const (
	styleChain  = "chain"  // sdk.module.Member
	styleImport = "import" // import { Member }
)

// Mention names another member. An import keeps its local name, so its uses need no edit.
func (s syntax) Mention(m source.Mention, to source.Member) []source.Edit {
	path := sdkPath(to.Path)
	if len(path) == 0 || slices.ContainsFunc(path, func(name string) bool { return !identifier.MatchString(name) }) {
		return nil
	}

	// The last name is always written again, so that there is a span to replace.
	same := 0
	for same < min(len(path), len(m.Path))-1 && path[same] == m.Path[same] {
		same++
	}
	span := m.Spans[same]
	if span.File == "" {
		return nil
	}
	span.End = m.Spans[len(m.Spans)-1].End
	text := strings.Join(path[same:], ".")

	switch {
	case m.Style == styleChain:
		return s.checked(replace(span, text))
	case len(path[same:]) > 1:
		return nil
	case m.Style == styleKey:
		return s.checked(replace(span, text))
	case m.Style == styleImport:
		return s.checked(replace(span, text+" as "+s.files.At(span)))
	case m.Style == styleShorthand:
		return s.checked(replace(span, text+": "+s.files.At(span)))
	}
	return nil
}

// sdkPath spells a path as the SDK does: its modules are in lower case, and the root has no name.
func sdkPath(path []string) []string {
	var names []string
	for i, name := range path {
		isModule := i < len(path)-1 && name != "" && name[0] >= 'a'
		switch {
		case !isModule:
			names = append(names, name)
		case name != "index":
			names = append(names, strings.Split(strings.ToLower(name), "/")...)
		}
	}
	return names
}
