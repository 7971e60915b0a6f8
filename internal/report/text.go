package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
)

// Plan is the part of the report that a person reads before agreeing.
func (r Report) Plan() string {
	var text strings.Builder
	if providers := r.providers(); providers != nil {
		fmt.Fprintf(&text, "%s\n\n", strings.Join(providers, "\n"))
	}
	for _, s := range r.sections() {
		fmt.Fprintf(&text, "%s\n%s\n", r.colored(colors.Bold+s.color, s.title), s.body)
	}
	return text.String() + r.visibility()
}

// colored takes only our own words, since others' text could have Pulumi's directives for colours.
func (r Report) colored(color, words string) string {
	if !r.Style.Color {
		return words
	}
	return colors.Always.Colorize(color + words + colors.Reset)
}

// where names the stacks that a line is about, if there are several to tell apart.
func (r Report) where(stacks []string) string {
	if len(r.Stacks) == 1 {
		return ""
	}
	return " [" + indent(listed(stacks)) + "]"
}

// Result is the end of the report: what was done.
func (r Report) Result() string {
	var text strings.Builder
	if len(r.Stacks) == 1 && r.Error == "" {
		fmt.Fprintln(&text, indent(r.Stacks[0].result()))
	} else {
		if errors := r.errors(); errors != "" {
			fmt.Fprintf(&text, "Errors:\n%s\n", errors)
		}
		for _, s := range statusLabels {
			if names := r.stacksWith(s.status); names != nil {
				fmt.Fprintf(&text, "%s (%d): %s\n", s.label, len(names), indent(strings.Join(names, ", ")))
			}
		}
		if !slices.ContainsFunc(r.Stacks, func(s *Stack) bool { return s.Backup != "" }) {
			text.WriteString("Nothing was written.\n")
		}
	}
	if backups := r.backupsInDoubt(); backups != "" {
		fmt.Fprintf(&text, "%s:\n%s", backupsTitle, backups)
	}
	if undos := r.undos(); undos != "" {
		fmt.Fprintf(&text, "To go back, before the next update, restore the old program and run:\n%s", undos)
	}
	return text.String()
}

// Question is what a person is asked before the safe plans are stored.
func (r Report) Question() string {
	if len(r.Stacks) == 1 {
		return "Store this plan?"
	}
	safe := len(r.stacksWith(Planned))
	return fmt.Sprintf("Upgrade the %d safe %s?", safe, plural(safe, "stack", "stacks"))
}

// Line is the stack's name and status, for a log.
func (s *Stack) Line() string { return fmt.Sprintf("%s: %s", indent(s.Stack), s.Status) }

// statusLabels has first what needs attention.
var statusLabels = []struct {
	status Status
	label  string
}{
	{Failed, "Failed"}, {Unverified, "Stored, but not as planned"}, {Blocked, "Blocked"},
	{Upgraded, "Upgraded"}, {Planned, "Safe to upgrade"}, {Current, "Nothing to migrate"},
}

func (r Report) stacksWith(status Status) (names []string) {
	for _, stack := range r.Stacks {
		if stack.Status == status {
			names = append(names, stack.Stack)
		}
	}
	return names
}

// errors is the lines for the run's error and the stacks', each said once.
func (r Report) errors() string {
	var text strings.Builder
	if r.Error != "" {
		fmt.Fprintf(&text, "  %s\n", indent(r.Error))
	}
	failure := func(s *Stack) []Finding {
		if s.Error == "" {
			return nil
		}
		return []Finding{{What: s.Error}}
	}
	for _, g := range r.groups(failure) {
		fmt.Fprintf(&text, "  %s\n", indent(r.where(g.stacks())+" "+g.What))
	}
	return text.String()
}

func (r Report) undos() string {
	var text strings.Builder
	for _, s := range r.Stacks {
		if s.Undo != "" {
			fmt.Fprintf(&text, "  %s\n", s.Undo)
		}
	}
	return text.String()
}

const backupsTitle = "The state from before is in"

// backupsInDoubt lists those that are not safe to restore unseen.
func (r Report) backupsInDoubt() string {
	var text strings.Builder
	for _, s := range r.Stacks {
		if s.Backup != "" && s.Undo == "" {
			fmt.Fprintf(&text, "  %s\n", indent(s.Backup))
		}
	}
	return text.String()
}

func (s *Stack) result() string {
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
