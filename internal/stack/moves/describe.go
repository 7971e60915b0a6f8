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
	for _, urn := range p.Forgotten {
		fmt.Fprintf(&text, "- %s\n  leaves state; its object stays\n", Printable(urn))
	}
	if p.IsEmpty() {
		return "Nothing to move.\n"
	}
	fmt.Fprintf(&text, "%d to move", len(p.Changes)-added)
	if added > 0 {
		fmt.Fprintf(&text, ", %d to add", added)
	}
	if len(p.Forgotten) > 0 {
		fmt.Fprintf(&text, ", %d to forget", len(p.Forgotten))
	}
	text.WriteString(".\n")
	return text.String()
}

// Printable quotes text that would break a line or drive the terminal.
func Printable[S ~string](text S) string {
	if strings.ContainsFunc(string(text), func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(string(text))
	}
	return string(text)
}
