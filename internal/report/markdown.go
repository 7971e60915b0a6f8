package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// commentLimit is GitHub's for a comment, in characters. We count bytes, which are never fewer.
	commentLimit = 65536
	// namesLimit is for the names of the stacks with one status, and lineLimit for any line.
	namesLimit = 4000
	lineLimit  = 1000
)

// Markdown is the report as a pull request comment. Every name and message is inside code, where it cannot
// become a link, a mention or markup.
func (r Report) Markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "## stateshim upgrade: %s\n\n", r.verdict())
	for _, s := range statusLabels {
		names := r.stacksWith(s.status)
		for i, name := range names {
			names[i] = codeSpan(cmp.Or(name, "the selected stack"))
		}
		if names != nil {
			shown := fitting(names, namesLimit)
			if more := len(names) - len(shown); more > 0 {
				shown = append(shown, fmt.Sprintf("and %d more", more))
			}
			fmt.Fprintf(&text, "- **%s (%d):** %s\n", s.label, len(names), strings.Join(shown, ", "))
		}
	}
	return text.String() + renderBlocks(r.blocks(), commentLimit-text.Len())
}

func (r Report) verdict() string {
	unsafe := 0
	for _, stack := range r.Stacks {
		if !stack.succeeded() {
			unsafe++
		}
	}
	switch {
	case unsafe > 0:
		return fmt.Sprintf("%d of %d %s attention", unsafe, len(r.Stacks), plural(len(r.Stacks), "stack needs", "stacks need"))
	case r.Error != "":
		return "the list of stacks may be incomplete"
	}
	return fmt.Sprintf("%d %s safe", len(r.Stacks), plural(len(r.Stacks), "stack is", "stacks are"))
}

func plural(count int, one, many string) string {
	if count == 1 {
		return one
	}
	return many
}

// A block is a heading in our own words, and text from anywhere.
type block struct{ title, text string }

// blocks has first what needs attention.
func (r Report) blocks() []block {
	all := []block{{"Providers", strings.Join(r.providers(), "\n")}, {"Errors", r.errors()}}
	for _, s := range r.sections() {
		all = append(all, block{s.title, s.body})
	}
	all = append(all, block{"What programs see", r.visibility()})
	all = append(all, block{backupsTitle, r.backupsInDoubt()})
	all = append(all, block{"To go back, before the next update, restore the old program and run", r.undos()})
	return slices.DeleteFunc(all, func(b block) bool { return b.text == "" })
}

// renderBlocks shares the room evenly. What a short block leaves over goes to the longer ones.
func renderBlocks(blocks []block, room int) string {
	bySize := make([]int, len(blocks))
	for i := range bySize {
		bySize[i] = i
	}
	slices.SortFunc(bySize, func(a, b int) int { return len(blocks[a].text) - len(blocks[b].text) })
	rendered := make([]string, len(blocks))
	for place, i := range bySize {
		rendered[i] = blocks[i].render(room / (len(blocks) - place))
		room -= len(rendered[i])
	}
	return strings.Join(rendered, "")
}

func (b block) render(room int) string {
	var lines []string
	for line := range strings.Lines(b.text) {
		lines = append(lines, shortened(strings.TrimPrefix(strings.TrimSuffix(line, "\n"), "  ")))
	}
	fence := "``" + fenceFor(strings.Join(lines, "\n"))
	const cut = "\n%d more lines do not fit here. `--json` has them all.\n"
	head := fmt.Sprintf("\n### %s\n\n%stext\n", b.title, fence)
	shown := fitting(lines, room-len(head)-len(fence)-2*len(cut))
	text := head + strings.Join(shown, "\n") + "\n" + fence + "\n"
	if more := len(lines) - len(shown); more > 0 {
		text += fmt.Sprintf(cut, more)
	}
	return text
}

// fitting returns as many items as fit, with a separator of two bytes at most.
func fitting(items []string, room int) []string {
	for i, item := range items {
		if room -= len(item) + 2; room < 0 {
			return slices.Clip(items[:i])
		}
	}
	return items
}

func shortened(line string) string {
	if len(line) <= lineLimit {
		return line
	}
	return strings.ToValidUTF8(line[:lineLimit], "") + "…"
}

var backticks = regexp.MustCompile("`+")

// fenceFor is longer than any run of backticks in text, so that text cannot end it.
func fenceFor(text string) string {
	longest := ""
	for _, run := range backticks.FindAllString(text, -1) {
		longest = max(longest, run)
	}
	return longest + "`"
}

func codeSpan(text string) string {
	text = shortened(strings.Join(strings.Fields(indent(text)), " "))
	fence := fenceFor(text)
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}
