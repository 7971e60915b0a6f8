package moves

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// WriteYAML writes a move file.
func (s Set) WriteYAML(w io.Writer) error {
	lines := []string{fmt.Sprint("version: ", fileVersion)}
	if s.Project != "" {
		lines = append(lines, "project: "+quote(s.Project))
	}
	if s.Stack != "" {
		lines = append(lines, "stack: "+quote(s.Stack))
	}
	_, err := io.WriteString(w, strings.Join(append(lines, s.Lines()...), "\n")+"\n")
	return err
}

// Lines returns the components and entries as they stand in a move file, one a line.
func (s Set) Lines() (lines []string) {
	if len(s.Components) > 0 {
		lines = append(lines, "components:")
	}
	for _, c := range s.Components {
		lines = append(lines, item(mapping("name", c.Name, "type", c.Type, "parent", c.Parent)))
	}
	if s.IsEmpty() {
		return append(lines, "moves: []")
	}
	lines = append(lines, "moves:")
	for _, m := range s.Moves {
		lines = append(lines, m.line())
	}
	for _, a := range s.Adoptions {
		lines = append(lines, a.line())
	}
	return lines
}

func (m Move) line() string {
	entry := mapping("from", m.From, "to", m.To, "parent", m.Parent, "type", m.Type)
	addFlag(entry, "regex", m.Regex)
	addFlag(entry, "forget", m.Forget)
	w := m.When
	addWhen(entry, mapping("type", w.Type, "parentType", w.ParentType, "parent", w.Parent, "id", w.ID, "not", w.Not))
	return item(entry)
}

func (a Adoption) line() string {
	entry := mapping("adopt", a.Name, "id", a.ID)
	addFlag(entry, "regex", a.Regex)
	addWhen(entry, mapping("type", a.Type))
	return item(entry)
}

func addFlag(entry *yaml.Node, key string, isSet bool) {
	if isSet {
		entry.Content = append(entry.Content, scalar(key), &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: "true"})
	}
}

func addWhen(entry, when *yaml.Node) {
	if len(when.Content) > 0 {
		entry.Content = append(entry.Content, scalar("when"), when)
	}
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
