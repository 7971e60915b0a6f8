package finding

import (
	"cmp"
	"slices"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/compare"
)

// An Impact is the worst that a change can do to a stack.
type Impact string

// The impacts.
const (
	Replaces  Impact = "replace"   // it can replace a resource
	Fails     Impact = "fail"      // it can fail a preview
	Minor     Impact = "minor"     // it matters only to what a program does with the value
	NewOutput Impact = "newOutput" // a computed output, which old state lacks until it is refreshed
)

var worstFirst = []Impact{Replaces, Fails, Minor, NewOutput}

func (f Finding) impact() Impact {
	isInput := slices.Contains(f.Sides, rule.Inputs)
	switch kind := f.Change.Kind; {
	case kind == compare.AddedRequired && !isInput:
		return NewOutput
	case f.Subject == TypeAliased, isSecrecy(f.Change), kind == compare.Removed && !isInput:
		return Minor
	case f.Change.Replaces && isInput:
		return Replaces
	}
	return Fails
}

// Rank orders the types, and the top-level properties in each, by their worst finding. Config stays first, and the
// findings under one property stay in the order that their rules must run in. Call it again once findings
// have been removed.
func (s *Set) Rank() {
	type place struct{ token, root string }
	ofType := map[string]int{Config: len(worstFirst) + 1}
	ofRoot := map[place]int{}
	placeOf := func(f Finding) place {
		if f.Subject != Property {
			return place{token: f.Type}
		}
		return place{f.Type, rootOf(f.Change)}
	}
	for _, f := range s.Findings {
		weight := len(worstFirst) - slices.Index(worstFirst, f.Impact)
		ofType[f.Type] = max(ofType[f.Type], weight)
		ofRoot[placeOf(f)] = max(ofRoot[placeOf(f)], weight)
	}
	slices.SortStableFunc(s.Findings, func(a, b Finding) int {
		if a.Type != b.Type {
			return cmp.Or(cmp.Compare(ofType[b.Type], ofType[a.Type]), cmp.Compare(a.Type, b.Type))
		}
		return cmp.Compare(ofRoot[placeOf(b)], ofRoot[placeOf(a)])
	})
}
