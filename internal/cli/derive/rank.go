package derive

import (
	"cmp"
	"slices"

	"github.com/stateshim/stateshim/internal/rule"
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
	isInput := slices.Contains(f.sides, rule.Inputs)
	switch kind := f.change.kind; {
	case kind == required && !isInput:
		return NewOutput
	case kind == secrecy, kind == removed && !isInput:
		return Minor
	case f.change.replaces && isInput:
		return Replaces
	}
	return Fails
}

// rank orders the types, and the top-level properties in each, by their worst finding. Config stays first, and the
// findings under one property stay in the order that their rules must run in.
func (c *Comparison) rank() {
	type place struct{ token, root string }
	ofType, ofRoot := map[string]int{Config: len(worstFirst) + 1}, map[place]int{}
	placeOf := func(f Finding) place {
		if f.Path == "" {
			return place{token: f.Type}
		}
		return place{f.Type, f.change.root()}
	}
	for _, f := range c.Findings {
		weight := len(worstFirst) - slices.Index(worstFirst, f.Impact)
		ofType[f.Type], ofRoot[placeOf(f)] = max(ofType[f.Type], weight), max(ofRoot[placeOf(f)], weight)
	}
	slices.SortStableFunc(c.Findings, func(a, b Finding) int {
		if a.Type != b.Type {
			return cmp.Or(cmp.Compare(ofType[b.Type], ofType[a.Type]), cmp.Compare(a.Type, b.Type))
		}
		return cmp.Compare(ofRoot[placeOf(b)], ofRoot[placeOf(a)])
	})
}
