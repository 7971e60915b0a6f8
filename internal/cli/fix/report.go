package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/stateshim/stateshim/internal/fix"
	"github.com/stateshim/stateshim/internal/fix/rewrite"
)

// A report is what --json prints. Apart from the diff, it has no value from the program.
type report struct {
	Version   int       `json:"version"`
	Providers []upgrade `json:"providers"`
	Files     []string  `json:"files"`
	Edited    []place   `json:"edited"`
	Left      []place   `json:"left"`
	Diff      string    `json:"diff,omitempty"`
}

type upgrade struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

// A place has its line in the file as the run leaves it.
type place struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Type     string `json:"type,omitempty"`
	What     string `json:"what"`
	Inferred bool   `json:"inferred,omitempty"`
	// Why says what keeps it from being edited.
	Why string `json:"why,omitempty"`
}

func reportOf(plan *fix.Plan, isWritten bool) report {
	r := report{Version: 1, Providers: []upgrade{}, Files: append([]string{}, plan.Changed()...), Edited: []place{}, Left: []place{}}
	for _, u := range plan.Upgrades {
		r.Providers = append(r.Providers, upgrade{u.To.Name, u.From.Version.String(), u.To.Version.String()})
	}
	for _, f := range plan.Findings {
		p := place{File: f.Span.File, Line: plan.Line(f.Span, isWritten), Type: f.Token, What: whatChanged(f)}
		if f.Obstacle == rewrite.None {
			p.Inferred = f.Inferred
			r.Edited = append(r.Edited, p)
		} else {
			p.Why = whyLeft(f)
			r.Left = append(r.Left, p)
		}
	}
	r.Edited = inOrder(r.Edited)
	r.Left = inOrder(r.Left)
	return r
}

func inOrder(places []place) []place {
	slices.SortFunc(places, func(a, b place) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.What, b.What), cmp.Compare(a.Type, b.Type))
	})
	return slices.Compact(places)
}

const inferredTitle = "Inferred, so review these. `stateshim upgrade` takes them for your own edits, and only its read can tell a wrong one"

func (r report) text(isDryRun bool) string {
	if len(r.Providers) == 0 {
		return "No provider's version is above the stack's, so there is nothing to edit. " +
			"If the program was written for an older one, give that with --from.\n"
	}
	var text strings.Builder
	for _, u := range r.Providers {
		fmt.Fprintf(&text, "%s %s -> %s\n", u.Name, u.From, u.To)
	}
	isInferred := func(p place) bool { return p.Inferred }
	section(&text, "Left for you", r.Left)
	section(&text, inferredTitle, slices.DeleteFunc(slices.Clone(r.Edited), func(p place) bool { return !isInferred(p) }))
	section(&text, "Edits", slices.DeleteFunc(slices.Clone(r.Edited), isInferred))

	files := fmt.Sprintf("%d files", len(r.Files))
	if len(r.Files) == 1 {
		files = printable(r.Files[0])
	}
	switch {
	case isDryRun:
		text.WriteString("\nNothing was written.")
	case len(r.Files) == 0:
		text.WriteString("\nNo file was changed.")
	default:
		fmt.Fprintf(&text, "\nEdited %s.", files)
	}
	if len(r.Left) > 0 {
		text.WriteString(" Mend what is left, and then run `stateshim upgrade`.")
	} else if !isDryRun {
		text.WriteString(" Now run `stateshim upgrade`.")
	}
	return text.String() + "\n"
}

func section(text *strings.Builder, title string, places []place) {
	if len(places) > 0 {
		fmt.Fprintf(text, "\n%s\n", title)
	}
	for _, p := range places {
		fmt.Fprintf(text, "  %s:%d  %s\n", printable(p.File), p.Line, printable(strings.TrimSpace(shortName(p.Type)+" "+p.What)))
		if p.Why != "" {
			fmt.Fprintf(text, "    %s\n", printable(p.Why))
		}
	}
}

func shortName(token string) string {
	name := token[strings.LastIndex(token, ":")+1:]
	switch {
	case token == "":
		return ""
	case strings.HasPrefix(token, "pulumi:providers:"):
		return name + " provider:"
	}
	return name + ":"
}

// printable keeps a schema's text on one line, and from driving the terminal.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
