// Package heir says where the value of a property that is gone may be now. `derive` and the search for
// repairs both ask it.
package heir

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
)

// A Likeness is how closely two names are related. A higher one is closer.
type Likeness int

// The likenesses.
const (
	Unrelated Likeness = iota
	// Overlapping names differ in one added word, or one begins the other: name and dbName.
	Overlapping
	// SameWords is in any order and form: enableAutoScaling and autoScalingEnabled.
	SameWords
	// SameName is the plural, the singular or another spelling, as the bridge makes them.
	SameName
)

// A Guess is a place that may have taken over a value.
type Guess struct {
	// To is relative to the object that had the property.
	To       rule.Path
	Likeness Likeness
}

// Guesses lists the places among some properties, or one level inside them, whose names are related to name.
// The likeliest comes first.
func Guesses(spec *schema.PackageSpec, name string, among map[string]schema.PropertySpec) (found []Guess) {
	for _, other := range slices.Sorted(maps.Keys(among)) {
		if likeness := Compare(name, other); likeness > Unrelated {
			found = append(found, Guess{rule.Path{other}, likeness})
		}
		inner := among[other].TypeSpec
		if inner.Items != nil {
			inner = *inner.Items
		}
		_, object, _ := pschema.Referenced(spec, inner)
		for _, field := range slices.Sorted(maps.Keys(object.Properties)) {
			if max(Compare(name, field), Compare(name, other+"_"+field)) >= SameWords {
				found = append(found, Guess{rule.Path{other, field}, SameWords})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Guess) int { return cmp.Or(int(b.Likeness-a.Likeness), len(a.To)-len(b.To)) })
	return found
}

// Compare relates an old name to a new one.
func Compare(old, new string) Likeness {
	if slices.ContainsFunc(bridgestate.Forms(old), func(form string) bool { return Spelling(form) == Spelling(new) }) {
		return SameName
	}
	few, many := stems(old), stems(new)
	if len(few) > len(many) {
		few, many = many, few
	}
	isMissing := func(stem string) bool { return !slices.Contains(many, stem) }
	const shortestStart = 4
	switch {
	case slices.Equal(few, many):
		return SameWords
	case len(few) > 0 && len(many) == len(few)+1 && !slices.ContainsFunc(few, isMissing),
		len(many) == 1 && min(len(old), len(new)) >= shortestStart && (strings.HasPrefix(old, new) || strings.HasPrefix(new, old)):
		return Overlapping
	}
	return Unrelated
}

// Spelling is a name without case and underscores.
func Spelling(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// stems lists a name's words, sorted and without their endings.
func stems(name string) []string {
	words := strings.FieldsFunc(bridgestate.Snake(name), func(r rune) bool { return r == '_' })
	for i, word := range words {
		for _, ending := range []string{"s", "ed", "e"} {
			if len(word) > len(ending)+1 {
				word = strings.TrimSuffix(word, ending)
			}
		}
		words[i] = word
	}
	slices.Sort(words)
	return words
}
