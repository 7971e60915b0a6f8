package moves

import (
	"slices"

	"gopkg.in/yaml.v3"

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
		if isAdoption(item) {
			set.Adoptions = append(set.Adoptions, parseAdoption(item))
		} else {
			set.Moves = append(set.Moves, parseMove(item))
		}
	}
	if err := file.Err(); err != nil {
		return Set{}, err
	}
	return set, nil
}

func isAdoption(item yamlfile.Node) bool {
	return slices.ContainsFunc(item.Entries(), func(e yamlfile.Entry) bool { return e.Key.Text() == "adopt" })
}

func parseAdoption(item yamlfile.Node) Adoption {
	f := item.Fields("adopt", "id", "regex", "when")
	if id := f.Get("id"); id.Present() && id.Kind() == yaml.MappingNode {
		id.Fail("the ID needs quotes, as in id: '{name}'")
	}
	a := Adoption{
		Name: required(f, "adopt"), ID: required(f, "id"), Regex: f.Get("regex").Bool(),
		Type: optional(f.Get("when").Fields("type"), "type"), Where: item.Where(),
	}
	report(item, a.check())
	return a
}

func parseMove(item yamlfile.Node) Move {
	f := item.Fields("from", "regex", "to", "parent", "type", "forget", "when", "adopt")
	when := f.Get("when").Fields("type", "parentType", "parent", "id", "not")
	m := Move{
		From: required(f, "from"), Regex: f.Get("regex").Bool(), Forget: f.Get("forget").Bool(),
		To: optional(f, "to"), Parent: optional(f, "parent"), Type: optional(f, "type"),
		When: Condition{
			Type: optional(when, "type"), ParentType: optional(when, "parentType"), Parent: optional(when, "parent"),
			ID: optional(when, "id"), Not: optional(when, "not"),
		},
		where: item.Where(),
	}
	_, err := compilePattern(m.When.Not)
	report(when.Get("not"), err)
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
