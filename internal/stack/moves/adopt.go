package moves

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

// An Adoption has `stateshim upgrade` import the object of a new resource, where an update would create that.
type Adoption struct {
	// Name is the resource's logical name. With Regex it is a pattern for whole names.
	Name  string `json:"adopt"`
	Regex bool   `json:"regex,omitempty"`
	// ID is the import ID, in which {PATH} stands for an input of the resource.
	ID string `json:"id"`
	// Type, if set, is the only one that matches.
	Type string `json:"type,omitempty"`
	// Where is the file and line.
	Where string `json:"-"`
}

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

func (a Adoption) check() error {
	if resource.URN(a.Name).IsValid() {
		return fmt.Errorf("`adopt` has the URN %q; give the logical name, and the type as `when.type`", a.Name)
	}
	if strings.ContainsAny(placeholder.ReplaceAllString(a.ID, ""), "{}") {
		return fmt.Errorf("the ID %q has a brace with no partner; write an input as in '{name}'", a.ID)
	}
	for _, text := range a.Inputs() {
		if path, err := resource.ParsePropertyPath(text); err != nil || len(path) == 0 {
			return fmt.Errorf("{%s} in the ID is no path of an input", text)
		}
	}
	if !a.Regex {
		return nil
	}
	_, err := compilePattern(a.Name)
	return err
}

// Inputs lists the paths that the ID draws on.
func (a Adoption) Inputs() (paths []string) {
	for _, found := range placeholder.FindAllString(a.ID, -1) {
		paths = append(paths, strings.Trim(found, "{}"))
	}
	return paths
}

// IDFor fills in the ID. If an input is no plain text or number, it returns the path of that one instead.
func (a Adoption) IDFor(inputs resource.PropertyMap) (id, unusable string) {
	id = placeholder.ReplaceAllStringFunc(a.ID, func(found string) string {
		text := strings.Trim(found, "{}")
		path, _ := resource.ParsePropertyPath(text) // it has been checked
		switch v := value.Get(inputs, path); {
		case v.IsString() && v.StringValue() != "":
			return v.StringValue()
		case v.IsNumber():
			return strconv.FormatFloat(v.NumberValue(), 'f', -1, 64)
		}
		unusable = text
		return ""
	})
	if unusable != "" {
		return "", unusable
	}
	return id, ""
}

// AdoptionOf finds the first entry for a new resource. A nil set has none.
func (s *Set) AdoptionOf(urn resource.URN) (Adoption, bool) {
	if s == nil {
		return Adoption{}, false
	}
	for _, a := range s.Adoptions {
		matches := a.Name == urn.Name()
		if a.Regex {
			pattern, _ := compilePattern(a.Name) // it has been checked
			matches = pattern.MatchString(urn.Name())
		}
		if matches && (a.Type == "" || a.Type == string(urn.Type())) {
			return a, true
		}
	}
	return Adoption{}, false
}

// With returns a set that also has the suggested entries of another, each once. Like a file's, those may match nothing.
func (s Set) With(more Set) Set {
	s.Components = slices.Clone(s.Components)
	for _, c := range more.Components {
		if !slices.Contains(s.Components, c) {
			s.Components = append(s.Components, c)
		}
	}
	s.Moves = slices.Clone(s.Moves)
	for _, m := range more.Moves {
		m.where = suggested
		if !slices.ContainsFunc(s.Moves, func(have Move) bool { return have.line() == m.line() }) {
			s.Moves = append(s.Moves, m)
		}
	}
	s.Adoptions = slices.Clone(s.Adoptions)
	for _, a := range more.Adoptions {
		a.Where = suggested
		if !slices.ContainsFunc(s.Adoptions, func(have Adoption) bool { return have.line() == a.line() }) {
			s.Adoptions = append(s.Adoptions, a)
		}
	}
	return s
}

// suggested stands for the place of an entry that is in no file.
const suggested = "the suggestion"

// IsEmpty reports whether the set has no entry.
func (s Set) IsEmpty() bool { return len(s.Moves)+len(s.Adoptions) == 0 }
