package compare

import (
	"slices"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/heir"
)

// movesOut finds the fields that have left one of an object's nested objects for the object itself, and adds their
// new names to taken. steps are the object's other changes. Where rivals fit, each is listed, as contested.
func (c *Comparison) movesOut(steps []step, old, new object, taken map[string]bool) []step {
	added := slices.DeleteFunc(new.names(), func(name string) bool { return old.has(name) || taken[name] })
	if len(added) == 0 || len(new.properties) > mostSearched {
		return nil
	}

	var moves [][]step // each with the changes inside it
	for _, s := range steps {
		// An object that was renamed or reshaped has taken its fields along.
		name := rootOf(s.Was)
		stays := s.Kind == nested && len(s.At) == 1 && rootOf(s.At) == name
		if len(s.Was) > 1 || !stays && s.Kind != Removed {
			continue
		}
		before := namedObject(c.old, old.properties[name].TypeSpec)
		after := namedObject(c.new, new.properties[name].TypeSpec)
		for _, field := range before.names() {
			if !after.has(field) {
				moves = append(moves, c.placesOutside(name, field, before, new, added)...)
			}
		}
	}

	uses := map[string]int{} // of each old path and each new one
	for _, move := range moves {
		uses[move[0].Was.String()]++
		uses[move[0].To.String()]++
	}
	for _, move := range moves {
		move[0].Contested = uses[move[0].Was.String()] > 1 || uses[move[0].To.String()] > 1
		taken[rootOf(move[0].To)] = true
	}
	return slices.Concat(moves...)
}

// placesOutside lists a move to each added property that is named for a field, with or without its object's name.
func (c *Comparison) placesOutside(name, field string, before, new object, added []string) [][]step {
	var moves [][]step
	was := before.properties[field]
	for _, other := range added {
		now := new.properties[other]
		likeness := max(heir.Compare(field, other), heir.Compare(name+"_"+field, other))
		if likeness < heir.SameWords || !c.canHold(was, now, SameField) {
			continue
		}
		path := rule.Path{name, field}
		move := step{Change: Change{
			Kind: MovedOut, Was: path, At: path, To: rule.Path{other}, Guess: true, Sign: SameField,
			Caveat: RenamedUpstream, Replaces: replaces(now), Deprecation: was.DeprecationMessage,
		}}
		moves = append(moves, withInside(move, c.compareTypes(path, move.To, was.TypeSpec, now.TypeSpec, true)))
	}
	return moves
}

// withoutExplainedRemovals drops the removal of each field that has moved out. Its own type cannot know of the move,
// since the type may be used in other places too.
func withoutExplainedRemovals(changes []Change) []Change {
	moved := map[string]bool{}
	for _, change := range changes {
		if change.Kind == MovedOut {
			moved[change.Was.String()] = true
		}
	}
	return slices.DeleteFunc(changes, func(change Change) bool {
		return change.Kind == Removed && moved[change.Was.String()]
	})
}
