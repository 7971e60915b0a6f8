package heir

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// codeName matches what is a name and not just a word: it is quoted, or has several parts.
var codeName = regexp.MustCompile("[`'\"]([\\w.]+)[`'\"]|(\\w+[_A-Z]\\w+)")

// Mentioned lists the properties that a deprecation notice names, in Pulumi's spelling or Terraform's.
func Mentioned(notice string, among map[string]schema.PropertySpec) (found []string) {
	var named []string
	for _, match := range codeName.FindAllStringSubmatch(notice, -1) {
		named = append(named, Spellings(match[1]+match[2])...)
	}
	for _, name := range slices.Sorted(maps.Keys(among)) {
		if slices.Contains(named, Spelling(name)) {
			found = append(found, name)
		}
	}
	return found
}

// Described lists the properties that have a description, whatever its spacing and letter case.
func Described(description string, among map[string]schema.PropertySpec) (found []string) {
	words := strings.Fields(description)
	for _, name := range slices.Sorted(maps.Keys(among)) {
		if len(words) > 0 && slices.EqualFunc(words, strings.Fields(among[name].Description), strings.EqualFold) {
			found = append(found, name)
		}
	}
	return found
}

// Opposed reports whether only one of two names is negative, so that a flag would have to be inverted.
func Opposed(old, new string) bool { return isNegative(stems(old)) != isNegative(stems(new)) }
