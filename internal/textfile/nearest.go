package textfile

import (
	"iter"
	"strings"

	"github.com/agext/levenshtein"
)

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
