package derive

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/stateshim/stateshim/internal/rule/ruletext"
)

// byType yields the findings of one type at a time, without the new computed outputs.
func (c *Comparison) byType() iter.Seq2[string, []Finding] {
	return func(yield func(string, []Finding) bool) {
		rest := slices.DeleteFunc(slices.Clone(c.Findings), func(f Finding) bool { return f.Impact == NewOutput })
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
		if f.Impact == NewOutput {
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
	if f.Impact == Replaces {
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
		if items[i] = "- " + text; f.Only != "" {
			if inner, braced := strings.CutPrefix(text, "{"); braced {
				text = strings.TrimSuffix(inner, "}")
			}
			items[i] = fmt.Sprintf("- {%s, only: %s}", text, f.Only)
		}
	}
	return items
}

var labels = map[Verdict]string{Guess: "GUESS: ", Undecided: "NEEDS A DECISION: "}

// RuleFile is the rule file that the findings imply. Only what is certain is active.
func (c *Comparison) RuleFile() string {
	var b strings.Builder
	b.WriteString("version: 1\n")
	if c.Since == "" {
		fmt.Fprintf(&b, "provider: {name: %s} # `stateshim run` also needs `since: VERSION` here\n",
			ruletext.Quote(c.Provider))
	} else {
		fmt.Fprintf(&b, "provider: {name: %s, since: %s}\n",
			ruletext.Quote(c.Provider), strings.Trim(ruletext.Quote(c.Since), "'"))
	}
	heading := "resources:\n"
	for token, findings := range c.byType() {
		if token == Config {
			b.WriteString("config:\n")
			writeRules(&b, "  ", findings)
			continue
		}
		b.WriteString(heading)
		heading = ""
		if _, exists := c.new.Resources[token]; !exists {
			fmt.Fprintf(&b, "  # %s%s: %s\n", labels[Undecided], oneLine(token), findings[0].sentence())
			continue
		}
		fmt.Fprintf(&b, "  %s:\n", ruletext.Quote(token))
		var formerly []string
		var properties []Finding
		for _, f := range findings {
			switch {
			case f.Path == "" && f.Formerly == "":
				fmt.Fprintf(&b, "    # %s%s\n", labels[f.Verdict], f.sentence())
			case f.Formerly == "":
				properties = append(properties, f)
			case f.Verdict == Certain:
				formerly = append(formerly, ruletext.Quote(f.Formerly))
				if f.Resources > 0 {
					fmt.Fprintf(&b, "    # %s\n", f.sentence())
				}
			default:
				fmt.Fprintf(&b, "    # %s%s\n    # formerly: [%s]\n",
					labels[Guess], f.sentence(), ruletext.Quote(f.Formerly))
			}
		}
		if formerly != nil {
			fmt.Fprintf(&b, "    formerly: [%s]\n", strings.Join(formerly, ", "))
		}
		if properties != nil {
			b.WriteString("    rules:\n")
			writeRules(&b, "      ", properties)
		}
	}
	if line := c.newOutputs(); line != "" {
		fmt.Fprintf(&b, "# %s\n", line)
	}
	return b.String()
}

func writeRules(b *strings.Builder, indent string, findings []Finding) {
	for _, f := range findings {
		fmt.Fprintf(b, "%s# %s%s %s\n", indent, labels[f.Verdict], oneLine(f.Path), f.sentence())
		for _, item := range f.items() {
			if f.Verdict != Certain {
				item = "# " + item
			}
			b.WriteString(indent + item + "\n")
		}
	}
}

// Markdown is the findings as an upgrade guide, or a comment on a pull request.
func (c *Comparison) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "## Upgrading %s", escape(c.Provider))
	if c.Since != "" {
		fmt.Fprintf(&b, " to %s", escape(c.Since))
	}
	if len(c.Findings) == 0 {
		return b.String() + "\n\nThe schemas show no breaking change that is left to handle.\n"
	}
	b.WriteString("\n")
	outcomes := map[Verdict]string{Certain: "Rule: ", Guess: "**Guess:** ", Undecided: "**Needs a decision**"}
	for token, findings := range c.byType() {
		fmt.Fprintf(&b, "\n### %s\n\n| Property | Change | State |\n|---|---|---|\n", code(token))
		for _, f := range findings {
			var rules []string
			for _, item := range f.items() {
				rules = append(rules, code(strings.TrimPrefix(item, "- ")))
			}
			property := code(f.Path)
			if f.Path == "" {
				property = "(the type)"
			}
			if f.Formerly != "" {
				rules = append(rules, code("formerly: ["+ruletext.Quote(f.Formerly)+"]"))
			}
			fmt.Fprintf(&b, "| %s | %s | %s%s |\n",
				property, escape(f.sentence()), outcomes[f.Verdict], strings.Join(rules, ", "))
		}
	}
	if line := c.newOutputs(); line != "" {
		fmt.Fprintf(&b, "\n%s\n", escape(line))
	}
	return b.String()
}

var markup = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "<", "&lt;", "[", `\[`, "*", `\*`, "_", `\_`, "@", "@&#8203;", "&", "&amp;",
)

func escape(text string) string { return markup.Replace(oneLine(text)) }

func code(text string) string {
	text, fence := strings.ReplaceAll(oneLine(text), "|", `\|`), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Acceptance is the entry of `accept` that lets the finding through, with the reason left to write.
func (f Finding) Acceptance() string {
	if f.Path == "" {
		return fmt.Sprintf("{type: %s, reason: ...}", ruletext.Quote(cmp.Or(f.Formerly, f.Type)))
	}
	return fmt.Sprintf("{type: %s, path: %s, reason: ...}", ruletext.Quote(f.Type), ruletext.Quote(f.Path))
}
