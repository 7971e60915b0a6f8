package moves

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// WriteYAML writes the suggested moves as a move file.
func (s Suggestion) WriteYAML(w io.Writer) error {
	lines := append([]string{fmt.Sprint("version: ", fileVersion)}, s.Lines()...)
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

// Lines returns suggested components and moves as they stand in a move file, one entry a line.
func (s Set) Lines() (lines []string) {
	if len(s.Components) > 0 {
		lines = append(lines, "components:")
	}
	for _, c := range s.Components {
		lines = append(lines, item(mapping("name", c.Name, "type", c.Type, "parent", c.Parent)))
	}
	if len(s.Moves) == 0 {
		return append(lines, "moves: []")
	}
	lines = append(lines, "moves:")
	for _, m := range s.Moves {
		entry := mapping("from", m.From, "to", m.To, "parent", m.Parent, "type", m.Type)
		if w := m.When; w != (Condition{}) {
			when := mapping("type", w.Type, "parentType", w.ParentType, "parent", w.Parent)
			entry.Content = append(entry.Content, scalar("when"), when)
		}
		lines = append(lines, item(entry))
	}
	return lines
}

// mapping takes keys and values in turn, and leaves out the empty values.
func mapping(texts ...string) *yaml.Node {
	m := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	for pair := range slices.Chunk(texts, 2) {
		if pair[1] != "" {
			m.Content = append(m.Content, scalar(pair[0]), scalar(pair[1]))
		}
	}
	return m
}

func scalar(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if Printable(text) != text {
		n.Style = yaml.DoubleQuotedStyle // the only style that keeps a line break on one line
	}
	return n
}

func item(entry *yaml.Node) string {
	text, _ := yaml.Marshal(entry) // it holds only strings that were decoded from JSON
	var line strings.Builder
	for _, r := range strings.TrimSuffix(string(text), "\n") {
		if unicode.IsPrint(r) {
			line.WriteRune(r)
		} else { // it is in double quotes, where YAML leaves some invisible characters as they are
			fmt.Fprintf(&line, `\U%08X`, r)
		}
	}
	return "- " + line.String()
}
