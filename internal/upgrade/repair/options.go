package repair

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/heir"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
)

// An option is one step towards a place for a misfit.
type option struct {
	rule rule.Rule
	to   rule.Path
	// certain means that the schemas leave no other reading.
	certain bool
	// likeness is that of the two names in a rename.
	likeness heir.Likeness
}

// options lists the likeliest first.
func (m *mover) options(f misfit) (all []option) {
	if f.isGone() {
		return m.renames(f)
	}
	have := value.TypeOf(f.Value)
	guess := func(r rule.Rule) { all = append(all, option{rule: r, to: f.Path}) }
	_, named, isNamed := pschema.Referenced(m.shape.spec, f.Type)
	if have == "list" && f.Want == "object" && !isNamed && !value.IsEmpty(f.Value) {
		first, _ := value.Unwrap(f.Value.ArrayValue()[0])
		fields, _ := first.V.(resource.PropertyMap)
		for _, key := range fields.StableKeys() {
			guess(rule.Rule{Kind: rule.KeyBy, Path: f.Path, Key: string(key)})
		}
	}
	if reshape, exists := rule.Reshaping(f.Path, have, f.Want); exists {
		// A string may hold several values, and an upgrader may convert a scalar in its own way.
		_, wantsBlocks := m.shape.blockAt(f.Type)
		certain := have == "object" && wantsBlocks || have == "list" && (isNamed || f.Want != "object")
		all = append(all, option{rule: reshape, to: f.Path, certain: certain})
	}
	switch {
	case f.Want == "list" && have == "string":
		guess(rule.Rule{Kind: rule.Split, Path: f.Path, Separator: ","})
	case f.Want == "list" && have == "object":
		guess(rule.Rule{Kind: rule.Keys, Path: f.Path})
	case f.Want == "object" && have != "list":
		for _, field := range slices.Sorted(maps.Keys(named.Properties)) {
			guess(rule.Renaming(f.Path, append(slices.Clip(f.Path), field)).If(f.condition()))
		}
		if f.Value.V == true {
			block := rule.Rule{Kind: rule.Set, Path: f.Path, Source: rule.Source{Value: resource.NewProperty(resource.PropertyMap{})}}
			guess(block.If(rule.Condition{Test: rule.Equals, Path: f.Path, Value: f.Value}))
		}
	}
	return all
}

// renames lists the free places with a related name: for the value, or else for each of its fields.
func (m *mover) renames(f misfit) (all []option) {
	parent, name := f.Path[:len(f.Path)-1], lastName(f.Path)
	add := func(from rule.Path, name string, least heir.Likeness) {
		for _, guess := range heir.Guesses(m.shape.spec, name, f.Siblings) {
			if guess.Likeness < least || len(facts(f.Beside, guess.To)) > 0 {
				continue
			}
			to := slices.Concat(parent, guess.To)
			// A name that the old schema had too was another attribute.
			certain := guess.Likeness == heir.SameName && len(from) == len(f.Path) && !m.oldShape().has(to)
			all = append(all, option{rule.Renaming(from, to), to, certain, guess.Likeness})
		}
	}
	add(f.Path, name, heir.Overlapping)
	block, _ := value.Unwrap(f.Value)
	fields, _ := block.V.(resource.PropertyMap)
	for _, key := range fields.StableKeys() {
		from := append(slices.Clip(f.Path), string(key))
		add(from, name+"_"+string(key), heir.SameWords)
		add(from, string(key), heir.SameWords)
	}
	return all
}
