package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// A section is one kind of finding, as lines of text.
type section struct {
	title, color, body string
}

const blockedTitle = "Blocked"

// sections has first what needs attention.
func (r Report) sections() []section {
	all := []section{
		{blockedTitle, colors.Red, r.paragraphs(r.groups(blockersOf))},
		{"Changes to state only", colors.Cyan, r.table(r.stateGroups()) + r.valuesOf(migratesOf)},
		{"Stack outputs that change; other stacks may read them", colors.Cyan, r.paragraphs(largestFirst(r.groups(outputsOf)))},
		{"Left for `pulumi up`", colors.Yellow, r.table(largestFirst(r.groups(leftOf))) + r.valuesOf(func(s *Stack) []Finding { return s.Left })},
		{"Notes", "", r.paragraphs(largestFirst(r.groups(notesOf)))},
	}
	return slices.DeleteFunc(all, func(s section) bool { return s.body == "" })
}

// blockersOf has the program's own error first, since that may be the cause of all others.
func blockersOf(s *Stack) []Finding {
	all := slices.DeleteFunc(slices.Clone(s.Notes), func(f Finding) bool { return f.Kind != KindError })
	for _, f := range s.Blocked {
		all = append(all, *f)
	}
	return all
}

func migratesOf(s *Stack) []Finding { return s.Migrates }

func outputsOf(s *Stack) (all []Finding) {
	for _, name := range s.Outputs {
		all = append(all, Finding{What: name})
	}
	return all
}

// leftOf says of an update who causes it.
func leftOf(s *Stack) (all []Finding) {
	for _, f := range s.Left {
		if f.Kind == KindUpdate && len(f.Details) > 0 {
			f.What = strings.Join(f.Details, "; ")
		}
		f.What = strings.TrimPrefix(f.What, "is ") // a line may be about several
		f.Details = nil
		all = append(all, f)
	}
	return all
}

// notesOf leaves out what is said with the blockers.
func notesOf(s *Stack) []Finding {
	isBlocked := map[resource.URN]bool{}
	for _, f := range s.Blocked {
		isBlocked[f.URN] = true
	}
	return slices.DeleteFunc(slices.Clone(s.Notes), func(f Finding) bool {
		return f.Kind == KindError || f.Kind == KindEdit && isBlocked[f.URN]
	})
}

// paragraphs gives each group its own lines.
func (r Report) paragraphs(groups []*group) string {
	var text strings.Builder
	for _, g := range groups {
		fmt.Fprintf(&text, "  %s%s\n", indent(strings.TrimSpace(g.subject()+" "+g.What)+g.places()), r.where(g.stacks()))
		for _, line := range g.explanation() {
			fmt.Fprintf(&text, "    %s\n", indent(line))
		}
		if r.Style.Diff {
			for _, c := range g.Changes {
				fmt.Fprintf(&text, "    %s\n", c.line())
			}
		}
	}
	return text.String()
}

// table gives each group one line, with its resources' names while they are few.
func (r Report) table(groups []*group) string {
	if len(groups) == 0 {
		return ""
	}
	const mostNames = 4
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	width := len(strconv.Itoa(len(groups[0].members)))
	for _, g := range groups {
		what := g.What
		if names := g.names(); len(names) <= mostNames {
			what += " (" + strings.Join(names, ", ") + ")"
		}
		fmt.Fprintf(table, "  %*d %s\t%s%s\n", width, len(g.members), indent(g.kind()), indent(what), r.where(g.stacks()))
		if g.Fix != "" {
			fmt.Fprintf(table, "\t%s\n", indent(g.Fix+g.places()))
		}
	}
	_ = table.Flush() // it writes to memory
	return text.String()
}

// valuesOf lists every change of some findings, if that is asked for.
func (r Report) valuesOf(pick func(*Stack) []Finding) string {
	var text strings.Builder
	for _, stack := range r.Stacks {
		for _, f := range pick(stack) {
			if !r.Style.Diff || len(f.Changes) == 0 {
				continue
			}
			g := group{f, []member{{stack.Stack, &f}}}
			fmt.Fprintf(&text, "\n  %s%s\n", indent(g.subject()+g.places()), r.where(g.stacks()))
			for _, c := range f.Changes {
				fmt.Fprintf(&text, "    %s\n", c.line())
			}
		}
	}
	return text.String()
}

func (c Change) line() string {
	shown := func(side json.RawMessage) string {
		var compact bytes.Buffer
		if json.Compact(&compact, side) != nil {
			return "none"
		}
		return compact.String()
	}
	place := strings.TrimSuffix(string(c.Field)+"."+c.Path, ".")
	return indent(fmt.Sprintf("%s: %s -> %s (%s)", place, shown(c.From), shown(c.To), c.Source))
}

// visibility says whether the program, or what reads its outputs, will see anything change.
func (r Report) visibility() string {
	switch count := r.visiblyChanged(); {
	case !slices.ContainsFunc(r.Stacks, func(s *Stack) bool { return len(s.Migrates) > 0 }):
		return ""
	case count == 0:
		return "No value that a program can see changes.\n"
	case r.Style.Diff:
		return fmt.Sprintf("Values that a program can see change in %d %s.\n", count, plural(count, "resource", "resources"))
	default:
		return fmt.Sprintf("Values that a program can see change in %d %s; --diff shows every value.\n",
			count, plural(count, "resource", "resources"))
	}
}

func (r Report) providers() (lines []string) {
	for _, stack := range r.Stacks {
		for _, p := range stack.Providers {
			lines = append(lines, fmt.Sprintf("%s %s -> %s", p.Name, p.From, p.To))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
