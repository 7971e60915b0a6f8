package plan

import "slices"

// Merge lists each rule of some resources once. One that only some have follows the rule before it there.
func Merge[Rule any](chains [][]Rule, areSame func(a, b Rule) bool) (all []Rule) {
	for _, chain := range chains {
		next := 0
		for _, r := range chain {
			at := slices.IndexFunc(all, func(have Rule) bool { return areSame(have, r) })
			if at < 0 {
				all, at = slices.Insert(all, next, r), next
			}
			next = max(next, at+1)
		}
	}
	return all
}
