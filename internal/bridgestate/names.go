package bridgestate

import (
	"strings"
	"unicode"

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
