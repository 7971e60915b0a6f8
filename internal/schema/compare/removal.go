package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/heir"
)

// explainRemovals gives each property that is gone its likeliest heir, and adds the heirs to taken.
func (c *Comparison) explainRemovals(gone []string, old, new object, taken map[string]bool) []step {
	if len(gone) == 0 {
		return nil
	}
	added := maps.Clone(new.properties)
	maps.DeleteFunc(added, func(name string, _ schema.PropertySpec) bool { return old.has(name) || taken[name] })
	search := c.searchHeirs(gone, old, new, added)
	for _, found := range search.heirs {
		taken[rootOf(found.to)] = true
		if len(found.to) == 1 { // an object has room for more
			delete(added, rootOf(found.to))
		}
	}

	var steps []step
	for _, name := range gone {
		open := search.openPlaces(name)
		found, hasHeir := search.heirs[name]
		if !hasHeir {
			removal := c.removal(name, old, new, added)
			removal.Candidates = open
			removal.Contested = len(open) > 0
			steps = append(steps, step{Change: removal})
			continue
		}
		move, inside := c.move(name, found.to, old.properties[name], found.property)
		move.Guess = true
		move.Sign = found.sign
		move.Caveat = cmp.Or(move.Caveat, RenamedUpstream)
		move.Candidates = open
		move.Contested = len(open) > 0 || search.isWantedByHeirless(found.to)
		if c.forPrograms && move.Kind == Renamed {
			inside = append(inside, c.compareFlags(name, rootOf(found.to), old, new)...)
		}
		steps = append(steps, withInside(move, inside)...)
	}
	return steps
}

// removal is the change for a property with no heir.
func (c *Comparison) removal(name string, old, new object, added map[string]schema.PropertySpec) Change {
	path := rule.Path{name}
	removal := Change{
		Kind:        Removed,
		Was:         path,
		At:          path,
		Deprecation: old.properties[name].DeprecationMessage,
		WasRequired: slices.Contains(old.required, name),
	}
	if mentioned := heir.Mentioned(removal.Deprecation, new.properties); len(mentioned) > 0 {
		removal.Sign = Notice
		removal.Leads = mentioned
	} else if len(added) > 0 {
		removal.Sign = NewSibling
		removal.Leads = slices.Sorted(maps.Keys(added))
	} else if related := c.relatives(name, new); len(related) > 0 {
		removal.Sign = RelatedName
		removal.Leads = related
	}
	return removal
}

// relatives lists the properties with a like name or the start of it and, for a name of something, the IDs that may
// be built from it.
func (c *Comparison) relatives(name string, among object) []string {
	if len(among.properties) > mostSearched {
		return nil
	}
	var found []string
	for _, other := range slices.Sorted(maps.Keys(among.properties)) {
		begins := strings.HasPrefix(bridgestate.Snake(name), bridgestate.Snake(other)+"_")
		if begins || strings.HasSuffix(name, "Name") && strings.HasSuffix(other, "Id") {
			found = append(found, other)
		}
	}
	for _, guess := range heir.Guesses(c.new, name, among.properties) {
		if len(guess.To) == 1 && !slices.Contains(found, rootOf(guess.To)) {
			found = append(found, rootOf(guess.To))
		}
	}
	return found
}
