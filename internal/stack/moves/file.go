package moves

import (
	"errors"
	"io"

	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/textfile"
	"github.com/stateshim/stateshim/internal/textfile/yamlfile"
)

const fileVersion = 1

// Parse reads a move file. name is for messages.
func Parse(name string, data []byte) (Set, error) {
	file, root, err := yamlfile.Open(name, data)
	if err != nil {
		return Set{}, err
	}
	root.CheckVersion(fileVersion)
	top := root.Fields("version", "project", "stack", "components", "moves")
	set := Set{Project: optional(top, "project"), Stack: optional(top, "stack"), fromFile: true}
	report(top.Get("project"), Set{Project: set.Project}.Validate())
	report(top.Get("stack"), Set{Stack: set.Stack}.Validate())
	declared := map[string]bool{}
	for _, item := range top.Get("components").List() {
		f := item.Fields("name", "type", "parent")
		c := Component{Name: required(f, "name"), Type: required(f, "type"), Parent: optional(f, "parent")}
		report(item, c.check())
		if declared[c.Name] {
			item.Fail("the component %q is declared twice; remove one", c.Name)
		}
		declared[c.Name] = true
		set.Components = append(set.Components, c)
	}
	for _, item := range top.Get("moves").List() {
		set.Moves = append(set.Moves, parseMove(item))
	}
	if err := file.Err(); err != nil {
		return Set{}, err
	}
	return set, nil
}

func parseMove(item yamlfile.Node) Move {
	f := item.Fields("from", "regex", "to", "parent", "type", "when")
	when := f.Get("when").Fields("type", "parentType", "id", "not")
	m := Move{
		From: required(f, "from"), Regex: f.Get("regex").Bool(),
		To: optional(f, "to"), Parent: optional(f, "parent"), Type: optional(f, "type"),
		when: condition{
			typ: optional(when, "type"), parentType: optional(when, "parentType"), id: optional(when, "id"),
		},
		where: item.Where(),
	}
	var err error
	if not := optional(when, "not"); not != "" {
		m.when.not, err = textfile.WholePattern("(?s)", not)
		report(when.Get("not"), err)
	}
	_, err = m.compile()
	report(item, err)
	return m
}

func required(f yamlfile.Fields, key string) string {
	f.Need(key)
	return optional(f, key)
}

// optional refuses an empty value, which would otherwise widen a move unnoticed.
func optional(f yamlfile.Fields, key string) string {
	n := f.Get(key)
	if n.Present() && n.Text() == "" {
		n.Fail("%q is empty; give it a value, in quotes if that is null or ~", key)
	}
	return n.Text()
}

func report(n yamlfile.Node, err error) {
	if err != nil {
		n.Fail("%w", err)
	}
}

// WriteYAML writes the suggested moves as a move file.
func (s Suggestion) WriteYAML(w io.Writer) error {
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(struct {
		Version int `yaml:"version"`
		Set     `yaml:",inline"`
	}{fileVersion, s.Set}), encoder.Close())
}
