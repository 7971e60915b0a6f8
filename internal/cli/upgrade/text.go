package upgrade

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Plan is the part of the report that a person reads before agreeing.
func (r Report) Plan() string {
	var text strings.Builder
	if providers := r.providers(); providers != nil {
		fmt.Fprintf(&text, "%s\n\n", strings.Join(providers, "\n"))
	}
	for _, s := range r.sections() {
		fmt.Fprintf(&text, "%s:\n", s.title)
		table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
		width := len(fmt.Sprint(slices.MaxFunc(s.groups, func(a, b *group) int { return a.count - b.count }).count))
		for _, g := range s.groups {
			where := ""
			if len(r.Stacks) > 1 {
				where = " [" + listed(g.stacks) + "]"
			}
			switch {
			case s.single:
				fmt.Fprintf(&text, "  %s%s\n", indent(strings.TrimSpace(g.subject()+" "+g.What)), where)
				for _, line := range g.explanation() {
					fmt.Fprintf(&text, "    %s\n", indent(line))
				}
			case g.URN == "":
				fmt.Fprintf(&text, "  %s%s\n", indent(g.What), where)
			default:
				fmt.Fprintf(table, "  %*d %s\t%s%s\n", width, g.count, indent(g.kind()), indent(g.What), where)
			}
		}
		_ = table.Flush() // it writes to memory
		text.WriteString("\n")
	}
	return text.String()
}

// Result is the end of the report: what was done.
func (r Report) Result() string {
	var text strings.Builder
	for _, s := range r.Stacks {
		if len(r.Stacks) > 1 {
			fmt.Fprintf(&text, "%s: ", indent(s.Stack))
		}
		fmt.Fprintln(&text, indent(s.result()))
		if s.Undo != "" {
			fmt.Fprintf(&text, "To go back, before the next update, restore the old program and run:\n  %s\n", s.Undo)
		}
	}
	return text.String()
}

func (s *StackReport) result() string {
	switch s.Status {
	case Current:
		return "Nothing to migrate, so nothing was written."
	case Planned:
		return "The upgrade is safe. Nothing was written."
	case Upgraded:
		return "Upgraded, and a plain preview agrees."
	case Blocked:
		return "Blocked. Nothing was written."
	case Unverified:
		return "The plan was stored, but " + s.Error
	}
	return "Failed: " + s.Error
}

// indent keeps a provider's text inside its entry, and from driving the terminal.
func indent(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.Join(strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }), " ")
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n      ")
}
