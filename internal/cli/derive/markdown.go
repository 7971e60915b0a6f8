package derive

import (
	"fmt"
	"strings"

	"github.com/stateshim/stateshim/internal/rule/ruletext"
)

// markdown is the findings as an upgrade guide, or a comment on a pull request.
func (c *Comparison) markdown() string {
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
	text = strings.ReplaceAll(oneLine(text), "|", `\|`)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
