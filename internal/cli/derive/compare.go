package derive

import (
	"maps"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/heir"
)

// compareObjects lists the changes to an object's own properties, and the nested types to look into.
func (g *graph) compareObjects(old, new object) []change {
	added := map[string]string{} // by spelling
	for name := range new.properties {
		if !old.has(name) && nameable(name) {
			added[heir.Spelling(name)] = max(added[heir.Spelling(name)], name)
		}
	}
	var changes []change
	var gone []string
	taken := map[string]bool{} // the new names that an old one has become
	for _, name := range slices.Sorted(maps.Keys(old.properties)) {
		if !nameable(name) {
			continue
		}
		path, was := rule.Path{name}, old.properties[name]
		if now, kept := new.properties[name]; kept {
			changes = append(changes, g.compareTypes(path, path, was.TypeSpec, now.TypeSpec, false)...)
			changes = append(changes, g.compareFlags(name, name, old, new)...)
			continue
		}
		newName := sameName(name, added)
		if newName == "" || taken[newName] {
			gone = append(gone, name)
			continue
		}
		taken[newName] = true
		changes = append(changes, g.respell(name, newName, was, new.properties[newName])...)
		changes = append(changes, g.compareFlags(name, newName, old, new)...)
	}
	changes = append(changes, g.explainRemovals(gone, old, new, taken)...)
	return append(withoutUnwraps(changes), additions(old, new, taken)...)
}

// nameable reports whether a path can name a property. In quotes, a last backslash escapes the closing one.
func nameable(name string) bool {
	return !bridgestate.IsReserved(name) && name != rule.Wildcard && name != "" && !strings.HasSuffix(name, `\`)
}

// sameName finds the new property that is the plural of a name, its singular, or another spelling of it.
func sameName(name string, added map[string]string) string {
	for _, spelling := range heir.Spellings(name) {
		if found := added[spelling]; found != "" {
			return found
		}
	}
	return ""
}
