package derive

import (
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
)

// respell is the changes for a property whose name has become its plural, its singular or another spelling.
func (g *graph) respell(name, newName string, was, now schema.PropertySpec) []change {
	changes := g.move(name, rule.Path{newName}, was, now)
	move := &changes[0]
	move.sameName, move.what = true, "is now "+newName
	switch {
	case move.kind == opaque:
		move.what += ", of another kind" + unknowable
	case move.have != move.want:
		move.what += ", " + article(move.want)
	case bridgestate.Snake(name) != bridgestate.Snake(newName):
		move.verdict, move.evidence = Guess, "the type is the same, so upstream renamed it, and an upgrader may move it"
	}
	return guessedWith(changes)
}

// move is the rename of a property, with any change to its own type, and then the changes inside it.
func (g *graph) move(name string, to rule.Path, was, now schema.PropertySpec) []change {
	path := rule.Path{name}
	inside := g.compareTypes(path, to, was.TypeSpec, now.TypeSpec, true)
	move := change{kind: renamed, verdict: Certain, was: path, at: path, to: to, replaces: replaces(now)}
	// Moving a value that cannot take the new shape would put a misfit under the new name.
	if slices.ContainsFunc(inside, func(c change) bool { return c.kind == opaque && c.have != "" }) {
		move.kind, move.verdict, move.have, move.want = opaque, Undecided, inside[0].have, inside[0].want
		return []change{move}
	}
	if i := slices.IndexFunc(inside, func(c change) bool { return c.verdict == Guess }); i >= 0 {
		move.verdict, move.evidence = Guess, inside[i].evidence
	}
	if len(inside) > 0 && inside[0].kind == retyped && len(inside[0].at) == len(to) {
		move.have, move.want, inside = inside[0].have, inside[0].want, inside[1:]
	}
	return append([]change{move}, inside...)
}

// withoutUnwraps withdraws the guesses to unwrap a block from an object in which several lists of values have become
// blocks too. Such an object now holds one value of each kind, so longer lists must be spread over several objects.
func withoutUnwraps(changes []change) []change {
	narrows := func(c change) bool { return c.have == "list" && c.want == "object" && len(c.was) == 1 }
	spread := 0
	for _, c := range changes {
		if narrows(c) && c.kind == opaque {
			spread++
		}
	}
	if spread < 2 {
		return changes
	}
	var kept []change
	withdrawn := map[string]bool{}
	for _, c := range changes {
		if withdrawn[c.root()] {
			continue
		}
		if narrows(c) && c.kind != opaque {
			withdrawn[c.root()] = true
			c.kind, c.verdict, c.evidence = opaque, Undecided, ""
			c.what += "; like the lists beside it, it may hold several values, so use `refresh` or a Go function"
		}
		kept = append(kept, c)
	}
	return kept
}

// guessedWith makes the later changes guesses if the first is one, since their paths rely on it.
func guessedWith(changes []change) []change {
	if changes[0].verdict == Guess {
		for i := 1; i < len(changes); i++ {
			changes[i] = changes[i].afterGuess()
		}
	}
	return changes
}
