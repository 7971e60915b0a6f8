package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/heir"
)

// compareObjects lists the changes to an object's own properties, and the nested types to look into.
func (c *Comparison) compareObjects(old, new object) []step {
	respellings := respellings(old, new)
	var steps []step
	var gone []string
	taken := map[string]bool{} // the new names that an old one has become
	for _, name := range old.names() {
		if new.has(name) {
			path := rule.Path{name}
			was := old.properties[name].TypeSpec
			now := new.properties[name].TypeSpec
			steps = append(steps, c.compareTypes(path, path, was, now, false)...)
			steps = append(steps, c.compareFlags(name, name, old, new)...)
			continue
		}
		to, found := respellings[name]
		if !found {
			gone = append(gone, name)
			continue
		}
		taken[to.name] = true
		steps = append(steps, c.respell(name, to, old, new)...)
	}
	steps = append(steps, c.explainRemovals(gone, old, new, taken)...)
	steps = withSpreadLists(steps)
	if c.forPrograms {
		steps = append(c.movesOut(steps, old, new, taken), steps...)
	}
	return append(steps, c.additions(old, new, taken)...)
}

// names lists the properties that a path can name, in order.
func (o object) names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.properties)), func(name string) bool { return !nameable(name) })
}

// nameable reports whether a path can name a property. In quotes, a last backslash escapes the closing one.
func nameable(name string) bool {
	return !bridgestate.IsReserved(name) && name != rule.Wildcard && name != "" && !strings.HasSuffix(name, `\`)
}

// A respelling is a new property that is the plural of an old one, its singular, or another spelling of it.
type respelling struct {
	name      string
	others    []string // the other new properties of which that is true
	contested bool
}

// respellings finds the respelling of each old property that is gone. Of two that want one name, the first gets it.
func respellings(old, new object) map[string]*respelling {
	added := map[string][]string{} // by spelling
	for _, name := range slices.Backward(new.names()) {
		if !old.has(name) {
			added[heir.Spelling(name)] = append(added[heir.Spelling(name)], name)
		}
	}
	byOldName := map[string]*respelling{}
	byNewName := map[string]*respelling{}
	for _, name := range old.names() {
		if new.has(name) {
			continue
		}
		var matches []string
		for _, spelling := range heir.Spellings(name) {
			matches = append(matches, added[spelling]...)
		}
		matches = withoutRepeats(matches)
		switch {
		case len(matches) == 0:
		case byNewName[matches[0]] != nil:
			byNewName[matches[0]].contested = true
		default:
			found := &respelling{name: matches[0], others: matches[1:], contested: len(matches) > 1}
			byOldName[name] = found
			byNewName[found.name] = found
		}
	}
	return byOldName
}

func withoutRepeats(names []string) []string {
	var unique []string
	for _, name := range names {
		if !slices.Contains(unique, name) {
			unique = append(unique, name)
		}
	}
	return unique
}
