package derive

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/schema/finding"
)

// A Comparison is what the command prints, in the form that --json has.
type Comparison struct {
	Provider string    `json:"provider"`
	Since    string    `json:"since,omitempty"`
	Findings []Finding `json:"findings"`
}

// A Finding is a [finding.Finding] in words.
type Finding struct {
	Type      string         `json:"type"`
	Path      string         `json:"path,omitempty"`
	Only      rule.Side      `json:"only,omitempty"`
	Verdict   Verdict        `json:"verdict"`
	Change    string         `json:"change"`
	Evidence  string         `json:"evidence,omitempty"`
	Rules     []string       `json:"rules,omitempty"`
	Formerly  string         `json:"formerly,omitempty"`
	Impact    finding.Impact `json:"impact"`
	Resources int            `json:"resources,omitempty"`

	typeIsGone bool
}

// A Verdict is the word for a [finding.Verdict].
type Verdict string

// The verdicts.
const (
	Certain   Verdict = "rule"
	Guess     Verdict = "guess"
	Undecided Verdict = "decision"
)

var verdicts = map[finding.Verdict]Verdict{finding.Certain: Certain, finding.Guess: Guess, finding.Undecided: Undecided}

// inWords never returns nil, which JSON would show as null.
func inWords(findings []finding.Finding) []Finding {
	all := make([]Finding, len(findings))
	for i, f := range findings {
		all[i] = Finding{
			Type:       f.Type,
			Path:       f.Path(),
			Only:       f.Only,
			Verdict:    verdicts[f.Verdict],
			Change:     describe(f),
			Evidence:   evidence(f),
			Formerly:   f.Formerly,
			Impact:     f.Impact,
			Resources:  f.Resources,
			typeIsGone: f.Subject == finding.TypeRemoved,
		}
		for _, r := range f.Rules {
			all[i].Rules = append(all[i].Rules, ruletext.Item(r))
		}
	}
	return all
}

// byType yields the findings of one type at a time, without the new computed outputs.
func (c *Comparison) byType() iter.Seq2[string, []Finding] {
	return func(yield func(string, []Finding) bool) {
		isNewOutput := func(f Finding) bool { return f.Impact == finding.NewOutput }
		rest := slices.DeleteFunc(slices.Clone(c.Findings), isNewOutput)
		for len(rest) > 0 {
			end := slices.IndexFunc(rest, func(f Finding) bool { return f.Type != rest[0].Type })
			if end < 0 {
				end = len(rest)
			}
			if !yield(rest[0].Type, rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// newOutputs is one sentence for all new computed outputs; empty if there are none.
func (c *Comparison) newOutputs() string {
	var names []string
	for _, f := range c.Findings {
		if f.Impact == finding.NewOutput {
			names = append(names, f.Type[strings.LastIndex(f.Type, ":")+1:]+"."+f.Path)
		}
	}
	if names == nil {
		return ""
	}
	return oneLine(fmt.Sprintf("New computed outputs, which old state lacks until a refresh (%d; --json lists all): %s",
		len(names), someOf(names)))
}

// oneLine keeps a schema's text from ending the comment that it is in.
func oneLine(text string) string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }
	return strings.Join(strings.FieldsFunc(text, isGap), " ")
}

func (f Finding) sentence() string {
	text := f.Change
	if f.Only != "" {
		text += fmt.Sprintf(" (%s only)", f.Only)
	}
	if f.Evidence != "" {
		text += ": " + f.Evidence
	}
	if f.Impact == finding.Replaces {
		text += " (can replace)"
	}
	switch {
	case f.Resources == 1:
		text += " (1 resource)"
	case f.Resources > 1:
		text += fmt.Sprintf(" (%d resources)", f.Resources)
	}
	return oneLine(text)
}

// items are the finding's rules as items of a list.
func (f Finding) items() []string {
	items := make([]string, len(f.Rules))
	for i, text := range f.Rules {
		items[i] = "- " + text
		if f.Only != "" {
			if inner, braced := strings.CutPrefix(text, "{"); braced {
				text = strings.TrimSuffix(inner, "}")
			}
			items[i] = fmt.Sprintf("- {%s, only: %s}", text, f.Only)
		}
	}
	return items
}
