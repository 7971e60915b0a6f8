package value

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
)

// A Move is a value that has left one key, and is now under another.
type Move struct{ From, To resource.PropertyKey }

// Moves says where each value went that is not blank and is no longer in its place. It goes by equal values alone, so a
// value may have several moves. They are sorted.
func Moves(before, after resource.PropertyMap) (moves []Move) {
	for _, from := range ChangedKeys(before, after) {
		if IsBlank(before[from]) {
			continue
		}
		for _, to := range after.StableKeys() {
			if !bridgestate.IsReserved(to) && Equal(before[from], after[to]) {
				moves = append(moves, Move{from, to})
			}
		}
	}
	return moves
}

// Places groups the strings in m that match by their [Pattern], since sets may come in another order.
func Places(m resource.PropertyMap, match func(string) bool) map[string][]Leaf {
	places := map[string][]Leaf{}
	for _, leaf := range Strings(m, match) {
		place := Pattern(leaf.Path)
		places[place] = append(places[place], leaf)
	}
	return places
}

// A Swap is a place that had an old ID, and has only a new form of that now.
type Swap struct {
	// Path is where the old one was.
	Path     resource.PropertyPath
	Old, New string
}

// Swaps finds the references to changed IDs, ordered by path. newIDs says what has become of an ID.
func Swaps(before, after resource.PropertyMap, newIDs func(old string) []string) (swaps []Swap) {
	olds := Strings(before, func(text string) bool { return len(newIDs(text)) > 0 })
	if len(olds) == 0 {
		return nil
	}
	type placedText struct{ place, text string }
	given := map[placedText]bool{}
	for _, leaf := range Strings(after, func(string) bool { return true }) {
		given[placedText{Pattern(leaf.Path), leaf.Text}] = true
	}
	for _, old := range olds {
		place, ids := Pattern(old.Path), newIDs(old.Text)
		i := slices.IndexFunc(ids, func(id string) bool { return given[placedText{place, id}] })
		if i >= 0 && !given[placedText{place, old.Text}] {
			swaps = append(swaps, Swap{old.Path, old.Text, ids[i]})
		}
	}
	return swaps
}

// Roots lists, sorted, the top-level properties that some paths are in.
func Roots(paths []string) []resource.PropertyKey {
	var roots []resource.PropertyKey
	for _, text := range paths {
		if path, err := resource.ParsePropertyPath(text); err == nil && len(path) > 0 {
			root, _ := path[0].(string)
			roots = append(roots, resource.PropertyKey(root))
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}
