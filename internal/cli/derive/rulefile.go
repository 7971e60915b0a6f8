package derive

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/schema/finding"
)

var labels = map[Verdict]string{Guess: "GUESS: ", Undecided: "NEEDS A DECISION: "}

// ruleFile is the rule file that the findings imply. Only what is certain is active.
func (c *Comparison) ruleFile() string {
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
		if token == finding.Config {
			b.WriteString("config:\n")
			writeRules(&b, "  ", findings)
			continue
		}
		b.WriteString(heading)
		heading = ""
		if findings[0].typeIsGone {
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

// acceptance is the entry of `accept` that lets the finding through, with the reason left to write.
func (f Finding) acceptance() string {
	if f.Path == "" {
		return fmt.Sprintf("{type: %s, reason: ...}", ruletext.Quote(cmp.Or(f.Formerly, f.Type)))
	}
	return fmt.Sprintf("{type: %s, path: %s, reason: ...}", ruletext.Quote(f.Type), ruletext.Quote(f.Path))
}
