package moves

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Describe lists the changes for a person, and ends with their count.
func (p *Plan) Describe() string {
	var text strings.Builder
	added := 0
	for _, c := range p.Changes {
		if c.From == "" {
			added++
			fmt.Fprintf(&text, "+ %s\n", Printable(c.To))
		} else {
			fmt.Fprintf(&text, "~ %s\n  to %s\n", Printable(c.From), Printable(c.To))
		}
		if c.Parent != "" {
			fmt.Fprintf(&text, "  under %s\n", Printable(c.Parent.Name()))
		}
	}
	switch {
	case len(p.Changes) == 0:
		text.WriteString("Nothing to move.\n")
	case added > 0:
		fmt.Fprintf(&text, "%d to move, %d to add.\n", len(p.Changes)-added, added)
	default:
		fmt.Fprintf(&text, "%d to move.\n", len(p.Changes))
	}
	return text.String()
}

// Printable quotes text that would break a line or drive the terminal.
func Printable[S ~string](text S) string {
	if strings.ContainsFunc(string(text), func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(string(text))
	}
	return string(text)
}
