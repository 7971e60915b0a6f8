package rule

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

// Program is a program's new inputs, translated for the provider.
type Program struct {
	Inputs  resource.PropertyMap
	Changes []Change
	// Conflicts are renames with a different value under each name. The new name won.
	Conflicts []Conflict
	// Vacated are the places that stored inputs moved to and that the program leaves empty. Either
	// it no longer sets them, or the engine emptied them because they are in ignoreChanges.
	Vacated []Path
}

// A Conflict is a value given twice.
type Conflict struct {
	Rule *Rule
	At   Path // where the value is in the translated inputs
	// Inherited means that just one of the two is what state has, so ignoreChanges may have put it there.
	Inherited bool
}

// Translate prepares a program's new inputs for Check. Kept names and rewrite rules always apply.
// Other rules apply only to a value that is just as it is in the stored inputs, where ignoreChanges
// copies from. migrated is what [Chain.Apply] made of stored.
func (c Chain) Translate(news, stored resource.PropertyMap, migrated Result) (Program, error) {
	if len(c) == 0 || news == nil {
		return Program{Inputs: news}, nil
	}
	type place struct {
		index int
		path  string
	}
	copied := map[place]resource.PropertyValue{}
	for _, change := range migrated.Changes {
		copied[place{change.index, change.From.String()}] = change.before
	}
	setup := pass{side: Inputs, admit: func(index int, at Path, v resource.PropertyValue) bool {
		if c[index].Kind == Func {
			return slices.ContainsFunc(migrated.Changes, func(change Change) bool {
				return change.index == index && !change.before.IsNull() &&
					value.Equal(v.ObjectValue()[Root(change.From)], change.before)
			})
		}
		before, seen := copied[place{index, at.String()}]
		return c.appliesToProgram(index) || seen && !v.IsNull() && value.Equal(before, v)
	}}
	result, err := c.apply(news, setup, false)
	if err != nil {
		return Program{}, err
	}
	program := Program{Inputs: result.Properties, Changes: result.Changes}
	for _, change := range c.conflicts(news, setup, false, result) {
		unchanged := func(path Path) bool { return value.Equal(value.Get(news, path), value.Get(stored, path)) }
		if !unchanged(change.From) || !unchanged(change.To) {
			program.Conflicts = append(program.Conflicts,
				Conflict{
					Rule:      change.Rule,
					At:        c.final(change),
					Inherited: unchanged(change.From) || unchanged(change.To),
				})
		}
	}
	for _, change := range migrated.Changes {
		at := c.final(change)
		moved := change.Rule.Kind == Rename || change.Rule.Kind == Func
		if moved && !change.defaulted && value.IsNull(value.Get(stored, at)) &&
			value.IsNull(value.Get(program.Inputs, at)) && !value.IsNull(value.Get(migrated.Properties, at)) {
			program.Vacated = append(program.Vacated, at)
		}
	}
	return program, nil
}

// appliesToProgram reports whether a rule applies to whatever a program gives: it rewrites a reference, or
// it is on the way from a kept name to the new shape.
func (c Chain) appliesToProgram(index int) bool {
	r := &c[index]
	if r.Kind == Rewrite || r.Keep != KeepNothing {
		return true
	}
	if r.Path == nil || r.Kind == Set {
		return false
	}
	for i := range c {
		switch {
		case c[i].Keep == KeepNothing:
		case i > index && Within(r.Path, c[i].Path),
			i < index && Within(r.Path, c[i+1:index].Move(c[i].To)):
			return true
		}
	}
	return false
}

// Translates reports whether any rule applies to whatever a program gives.
func (c Chain) Translates() bool {
	for i := range c {
		if c[i].Kind == Rewrite || c[i].Keep != KeepNothing {
			return true
		}
	}
	return false
}
