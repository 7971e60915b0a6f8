package checks

import (
	"fmt"
	"strings"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/heir"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
)

// renameAdvice is for an input that is gone. It is in words, since only a program that uses the new name could
// confirm one.
func renameAdvice(t target, m pschema.Misfit) string {
	advice := "if it has a new name, declare a `rename`"
	names := likelyNames(t, m)
	_, isOutput := t.schema.Properties[string(rule.Root(m.Path))]
	switch {
	case len(names) > 0:
		advice += "; by its name, that may be " + strings.Join(names, " or ")
	case isOutput && len(m.Path) == 1:
		advice += "; if the provider now computes it, a `drop` with `only: inputs`"
	default:
		advice += "; only if nothing takes its place, a `drop`"
	}
	if t.stored.origin != nil {
		if old, _ := t.stored.origin.schema.property(m.Path); old.DeprecationMessage != "" {
			advice += "\nthe old schema says: " + old.DeprecationMessage
		}
	}
	return advice
}

func likelyNames(t target, m pschema.Misfit) (names []string) {
	const most = 3
	for _, guess := range heir.Guesses(t.kit.spec, fmt.Sprint(m.Path[len(m.Path)-1]), m.Siblings) {
		// A generated state may have both names, which no program gave.
		isFree := t.stored.origin != nil || value.IsNull(value.Get(m.Beside, guess.To))
		if guess.Likeness >= heir.Overlapping && isFree && len(names) < most {
			names = append(names, value.PathString(guess.To))
		}
	}
	return names
}
