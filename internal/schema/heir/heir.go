// Package heir says where the value of a property that is gone may be now. `derive` and the search for
// repairs both ask it.
package heir

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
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
	old := parse(name)
	for _, other := range slices.Sorted(maps.Keys(among)) {
		if likeness := old.compare(other); likeness > Unrelated {
			found = append(found, Guess{rule.Path{other}, likeness})
		}
		inner := among[other].TypeSpec
		if inner.Items != nil {
			inner = *inner.Items
		}
		_, object, _ := pschema.Referenced(spec, inner)
		for _, field := range slices.Sorted(maps.Keys(object.Properties)) {
			if max(old.compare(field), old.compare(other+"_"+field)) >= SameWords {
				found = append(found, Guess{rule.Path{other, field}, SameWords})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Guess) int {
		return cmp.Or(cmp.Compare(b.Likeness, a.Likeness), cmp.Compare(len(a.To), len(b.To)))
	})
	return found
}
