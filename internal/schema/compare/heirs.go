package compare

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/heir"
	"github.com/stateshim/stateshim/internal/schema/pschema"
)

// mostSearched bounds the search for heirs, which takes the square of an object's size.
const mostSearched = 1000

// A candidate is a place that could hold the value of a property that is gone.
type candidate struct {
	sign     Sign
	to       rule.Path
	property schema.PropertySpec
}

// An heirSearch matches the properties that one object has lost with their candidates.
type heirSearch struct {
	candidates map[string][]candidate // by old name, the strongest first
	heirs      map[string]candidate   // by old name
	claimed    map[string]bool        // by path
}

// searchHeirs lets stronger signs choose first. Where two are equally strong, neither is chosen.
func (c *Comparison) searchHeirs(gone []string, old, new object, added map[string]schema.PropertySpec) heirSearch {
	search := heirSearch{map[string][]candidate{}, map[string]candidate{}, map[string]bool{}}
	if len(new.properties) > mostSearched {
		return search
	}
	for _, name := range gone {
		search.candidates[name] = c.candidates(name, old, new, added)
	}
	for _, sign := range []Sign{Notice, SameWords, SameText, SameField, LikeName} {
		search.chooseBy(sign)
	}
	return search
}

// chooseBy settles each property that has one free candidate with a sign, if no other wants it for the same reason.
func (s heirSearch) chooseBy(sign Sign) {
	choices := map[string]candidate{}
	demand := map[string]int{}
	for name, candidates := range s.candidates {
		free := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool {
			return c.sign != sign || s.claimed[c.to.String()]
		})
		if _, settled := s.heirs[name]; !settled && len(free) == 1 {
			choices[name] = free[0]
			demand[free[0].to.String()]++
		}
	}
	for name, choice := range choices {
		if demand[choice.to.String()] == 1 {
			s.heirs[name] = choice
			s.claimed[choice.to.String()] = true
		}
	}
}

// openPlaces lists a property's candidates that are nobody's heir.
func (s heirSearch) openPlaces(name string) []rule.Path {
	var open []rule.Path
	listed := map[string]bool{}
	for _, c := range s.candidates[name] {
		if place := c.to.String(); !s.claimed[place] && !listed[place] {
			listed[place] = true
			open = append(open, c.to)
		}
	}
	return open
}

// isWantedByHeirless reports whether a place is a candidate of some property that got no heir.
func (s heirSearch) isWantedByHeirless(place rule.Path) bool {
	isPlace := func(c candidate) bool { return slices.Equal(c.to, place) }
	for name, candidates := range s.candidates {
		if _, settled := s.heirs[name]; !settled && slices.ContainsFunc(candidates, isPlace) {
			return true
		}
	}
	return false
}

// candidates lists the places that could hold the value of a property that is gone, and that something points to.
func (c *Comparison) candidates(name string, old, new object, added map[string]schema.PropertySpec) []candidate {
	was := old.properties[name]
	var found []candidate
	consider := func(sign Sign, to rule.Path, now schema.PropertySpec) {
		last, _ := to[len(to)-1].(string)
		if nameable(last) && nameable(rootOf(to)) && !heir.Opposed(name, last) && c.canHold(was, now, sign) {
			found = append(found, candidate{sign, to, now})
		}
	}

	for _, other := range heir.Mentioned(was.DeprecationMessage, new.properties) {
		// With other words, a flag often means the opposite, and an older property is what the value came from.
		if was.Type != "boolean" && !old.has(other) || heir.Compare(name, other) > heir.Unrelated {
			consider(Notice, rule.Path{other}, new.properties[other])
		}
	}
	for _, other := range heir.Described(was.Description, added) {
		consider(SameText, rule.Path{other}, added[other])
	}
	for _, guess := range heir.Guesses(c.new, name, new.properties) {
		root := rootOf(guess.To)
		now := new.properties[root]
		_, isNew := added[root]
		_, inner, isObject := pschema.Referenced(c.new, now.TypeSpec)
		switch {
		case len(guess.To) > 1 && isNew && isObject:
			consider(SameField, guess.To, inner.Properties[rootOf(guess.To[1:])])
		case len(guess.To) > 1:
		case guess.Likeness >= heir.SameWords && (isNew || old.has(root)):
			consider(SameWords, guess.To, now)
		case isNew:
			consider(LikeName, guess.To, now)
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.sign, a.sign) })
	return found
}

// canHold reports whether a value fits a new property as it is or, on a strong sign, in or out of a list.
func (c *Comparison) canHold(was, now schema.PropertySpec, sign Sign) bool {
	misfits := func(s step) bool {
		if s.Kind == nested {
			old := c.old.Types[s.inner.old].ObjectTypeSpec
			new := c.new.Types[s.inner.new].ObjectTypeSpec
			return !sameBlock(objectOf(&old), objectOf(&new))
		}
		listChanges := s.Kind == Retyped && !s.Caveat.Blocks() && (s.OldShape == List || s.NewShape == List)
		return s.OldShape != "" && (!listChanges || sign < SameWords)
	}
	unnamed := rule.Path{""}
	return !slices.ContainsFunc(c.compareTypes(unnamed, unnamed, was.TypeSpec, now.TypeSpec, true), misfits)
}
