package heir

import (
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/bridgestate"
)

// A Likeness is how closely two names are related. A higher one is closer.
type Likeness int

// The likenesses.
const (
	Unrelated Likeness = iota
	// Overlapping names differ in one word that is added or cut short: name and dbName, applicationId and appId.
	Overlapping
	// SameWords is in any order and form: enableAutoScaling and autoScalingEnabled.
	SameWords
	// SameName is the plural, the singular or another spelling, as the bridge makes them.
	SameName
)

// Compare relates an old name to a new one.
func Compare(old, new string) Likeness { return parse(old).compare(new) }

// Spelling is a name without case and underscores.
func Spelling(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// Spellings lists the [Spelling] of every name that is the [SameName], the closest first.
func Spellings(name string) []string {
	forms := bridgestate.Forms(name)
	for i, form := range forms {
		forms[i] = Spelling(form)
	}
	return forms
}

// An oldName is worked out once, since inflecting is slow.
type oldName struct{ spellings, stems []string }

func parse(name string) oldName { return oldName{Spellings(name), stems(name)} }

func (n oldName) compare(new string) Likeness {
	if slices.Contains(n.spellings, Spelling(new)) {
		return SameName
	}
	newStems := stems(new)
	lost := without(n.stems, newStems)
	gained := without(newStems, n.stems)
	shared := len(n.stems) - len(lost)
	switch {
	case isNegative(n.stems) != isNegative(newStems):
		return Unrelated
	case len(lost)+len(gained) == 0 && shared > 0:
		return SameWords
	case len(lost)+len(gained) == 1 && shared > 0,
		len(lost) == 1 && len(gained) == 1 && abbreviates(lost[0], gained[0], shared > 0):
		return Overlapping
	}
	return Unrelated
}

// abbreviates reports whether one word begins the other. A word on its own must be longer to count.
func abbreviates(a, b string, hasContext bool) bool {
	shortest := 4
	if hasContext {
		shortest = 3
	}
	return min(len(a), len(b)) >= shortest && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}

func without(words, others []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
}

// isNegative reports whether a name has a word that turns its meaning round.
func isNegative(stems []string) bool {
	return slices.ContainsFunc(stems, func(stem string) bool {
		return slices.Contains([]string{"no", "not", "non", "disabl", "skip", "without"}, stem)
	})
}

// stems lists a name's words without their endings, and without those that only join others.
func stems(name string) (found []string) {
	for word := range strings.SplitSeq(bridgestate.Snake(name), "_") {
		if slices.Contains([]string{"", "is", "in", "of", "for"}, word) {
			continue
		}
		for _, ending := range []string{"s", "ed", "ing", "e", "i", "y"} {
			if len(word) > len(ending)+1 {
				word = strings.TrimSuffix(word, ending)
			}
		}
		found = append(found, word)
	}
	return found
}
