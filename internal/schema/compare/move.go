package compare

import (
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
)

// respell lists the changes to a property whose name has become its plural, its singular or another spelling.
func (c *Comparison) respell(name string, to *respelling, old, new object) []step {
	move, inside := c.move(name, rule.Path{to.name}, old.properties[name], new.properties[to.name])
	move.Sign = SameName
	move.Contested = to.contested
	for _, other := range to.others {
		move.Candidates = append(move.Candidates, rule.Path{other})
	}

	// The bridge itself renames a property that becomes a list, or stops being one.
	sameUpstream := bridgestate.Snake(name) == bridgestate.Snake(to.name)
	listChanges := (move.OldShape == List) != (move.NewShape == List)
	move.Guess = to.contested || !sameUpstream && !listChanges
	if !sameUpstream && move.OldShape == move.NewShape && !move.Caveat.Blocks() {
		move.Caveat = RenamedUpstream
	}
	return withInside(move, append(inside, c.compareFlags(name, to.name, old, new)...))
}

// move returns the move of a property, with any change to its own shape, and then the changes inside it.
func (c *Comparison) move(name string, to rule.Path, was, now schema.PropertySpec) (move step, inside []step) {
	path := rule.Path{name}
	move.Change = Change{
		Kind: Renamed, Was: path, At: path, To: to, Replaces: replaces(now), Deprecation: was.DeprecationMessage,
	}
	if len(to) > 1 {
		move.Kind = MovedIn
	}
	inside = c.compareTypes(path, to, was.TypeSpec, now.TypeSpec, true)
	if len(inside) == 0 {
		return move, nil
	}

	// Moving a value that cannot take the new shape would put a misfit under the new name.
	if slices.ContainsFunc(inside, func(s step) bool { return s.Caveat.Blocks() }) {
		move.Caveat = OtherKind
		move.OldShape = inside[0].OldShape
		move.NewShape = inside[0].NewShape
		return move, nil
	}
	if i := slices.IndexFunc(inside, func(s step) bool { return s.Caveat.isDoubt() }); i >= 0 {
		move.Caveat = inside[i].Caveat
		move.Field = inside[i].Field
	}
	if inside[0].Kind == Retyped && len(inside[0].At) == len(to) {
		move.OldShape = inside[0].OldShape
		move.NewShape = inside[0].NewShape
		inside = inside[1:]
	}
	return move, inside
}

// withSpreadLists marks the lists of blocks that have become one block, in an object where several lists of values
// have become blocks too. Such an object now holds one value of each kind, so longer lists must be spread over
// several objects. The changes inside those lists are left out.
func withSpreadLists(steps []step) []step {
	narrows := func(s step) bool { return s.OldShape == List && s.NewShape == Object && len(s.Was) == 1 }
	valueLists := 0
	for _, s := range steps {
		if narrows(s) && s.Caveat.Blocks() {
			valueLists++
		}
	}
	if valueLists < 2 {
		return steps
	}

	var kept []step
	spread := map[string]bool{}
	for _, s := range steps {
		if spread[rootOf(s.Was)] {
			continue
		}
		if narrows(s) && !s.Caveat.Blocks() {
			spread[rootOf(s.Was)] = true
			s.Caveat = SpreadList
		}
		kept = append(kept, s)
	}
	return kept
}
