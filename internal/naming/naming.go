// Package naming knows how the bridge spells names, and finds the name that someone meant.
package naming

import (
	"iter"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
	"github.com/pulumi/inflector"
)

// Snake is the Terraform spelling of a Pulumi name.
func Snake(name string) string {
	var b strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// IsPluralOf reports whether the bridge would write plural for a list called singular.
func IsPluralOf(plural, singular string) bool {
	return plural != singular &&
		(inflector.Pluralize(singular) == plural || inflector.Pluralize(Snake(singular)) == Snake(plural))
}

// Forms lists a name, its plural and its singular.
func Forms(name string) []string {
	return []string{name, inflector.Pluralize(Snake(name)), inflector.Singularize(Snake(name))}
}

// Nearest returns the candidate that is spelled most like name; empty if there are none.
func Nearest[S ~string](name S, candidates iter.Seq[S]) S {
	const longestCompared = 200
	typed := strings.ToLower(string(name[:min(len(name), longestCompared)]))
	var best S
	least := -1
	for candidate := range candidates {
		distance := levenshtein.Distance(typed, strings.ToLower(string(candidate)), nil)
		if least < 0 || distance < least || distance == least && candidate < best {
			best, least = candidate, distance
		}
	}
	return best
}
