package moves

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/export"
)

// A Pair is one resource as state has it, and as the program declares it.
type Pair struct{ Old, New apitype.ResourceV3 }

// ForPairs returns the moves that give each resource the program's URN. created is what the program adds, and
// forgotten what is to leave state. waiting has the program's URN of those whose new parent does not exist yet, and of
// their descendants. They stay as they are.
func ForPairs(pairs []Pair, created []apitype.ResourceV3, forgotten []resource.URN) (set Set, waiting []resource.URN) {
	p := &pairing{byURN: map[resource.URN]*side{}}
	p.add(created, false)
	moved := map[resource.URN]bool{}
	for _, pair := range pairs {
		moved[pair.Old.URN] = pair.Old.URN != pair.New.URN
	}
	for _, urn := range forgotten {
		moved[urn] = true
		set.Moves = append(set.Moves, Move{From: string(urn), Forget: true, When: Condition{Type: string(urn.Type())}})
	}
	for _, pair := range pairs {
		// A child would follow its parent's new name unless it is told to keep its own.
		if moved[pair.Old.URN] || moved[pair.Old.Parent] {
			old, now := newSide(pair.Old, true), newSide(pair.New, false)
			old.twin, now.twin = now, old
			p.byURN[now.URN], p.byURN[old.URN], p.deletes = now, old, append(p.deletes, old)
		}
	}
	w := suggester{pairing: p, set: &set, declared: map[string]*side{}}
	for _, old := range p.deletes { // a parent comes before its children
		if slices.Contains(waiting, old.twin.Parent) || !w.move(old) {
			waiting = append(waiting, old.twin.URN)
			set.Moves = append(set.Moves, Move{From: string(old.URN), To: old.URN.Name()})
		}
	}
	return set, waiting
}

// Settle puts each resource of an edited state after all that it refers to, and checks it as Pulumi does.
func Settle(state *export.Export) error {
	all, err := headers(state.Resources)
	if err != nil {
		return err
	}
	order, err := sortResources(all)
	if err != nil {
		return err
	}
	state.Resources = permute(state.Resources, order)
	if err := verify(permute(all, order)); err != nil {
		return fmt.Errorf("the change would leave the state invalid: %w", err)
	}
	return nil
}
