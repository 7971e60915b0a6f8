package derive

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/heir"
	"github.com/stateshim/stateshim/internal/schema/pschema"
)

// mostSearched bounds the search for heirs, which takes the square of an object's size.
const mostSearched = 1000

// A sign is a reason to think that a place has taken over a value. A higher one is stronger.
type sign int

const (
	likeName sign = iota
	sameField
	sameText
	sameWords
	notice
)

var evidenceOf = map[sign]string{
	likeName:  "that one is new, with the same type and a like name",
	sameField: "the new object has a property of that name",
	sameText:  "that one is new, with the same type and description",
	sameWords: "that name has the same words",
	notice:    "its deprecation notice names that property",
}

type candidate struct {
	sign     sign
	to       rule.Path
	property schema.PropertySpec
}

// explainRemovals gives each property that is gone its likeliest heir, and adds the heirs to taken.
// Stronger signs choose first. Where two are equally strong, neither is guessed.
func (g *graph) explainRemovals(gone []string, old, new object, taken map[string]bool) (changes []change) {
	if len(gone) == 0 {
		return nil
	}
	added := maps.Clone(new.properties)
	maps.DeleteFunc(added, func(name string, _ schema.PropertySpec) bool { return old.has(name) || taken[name] })
	candidates := map[string][]candidate{}
	if len(new.properties) <= mostSearched {
		for _, name := range gone {
			candidates[name] = g.candidates(name, old, new, added)
		}
	}
	heirs, claimed := map[string]candidate{}, map[string]bool{}
	for strength := notice; strength >= likeName; strength-- {
		claims := map[string][]string{}
		best := map[string]candidate{}
		for _, name := range gone {
			open := slices.DeleteFunc(slices.Clone(candidates[name]), func(c candidate) bool {
				return c.sign != strength || claimed[c.to.String()]
			})
			if _, settled := heirs[name]; !settled && len(open) == 1 {
				best[name], claims[open[0].to.String()] = open[0], append(claims[open[0].to.String()], name)
			}
		}
		for to, names := range claims {
			if len(names) == 1 {
				heirs[names[0]], claimed[to] = best[names[0]], true
				root := string(rule.Root(best[names[0]].to))
				taken[root] = true
				if len(best[names[0]].to) == 1 { // an object has room for more
					delete(added, root)
				}
			}
		}
	}
	for _, name := range gone {
		found, hasHeir := heirs[name]
		if !hasHeir {
			changes = append(changes, g.removal(name, old, new, added))
			continue
		}
		moves := g.move(name, found.to, old.properties[name], found.property)
		moves[0].verdict, moves[0].what = Guess, "was removed, and may now be "+found.to.String()
		moves[0].evidence = evidenceOf[found.sign] + "; leave the rule out if an upgrader moves it"
		changes = append(changes, guessedWith(moves)...)
	}
	return changes
}

// candidates lists the places that could hold the value of a property that is gone, and that something points to.
func (g *graph) candidates(name string, old, new object, added map[string]schema.PropertySpec) (found []candidate) {
	was := old.properties[name]
	consider := func(sign sign, to rule.Path, now schema.PropertySpec) {
		last, _ := to[len(to)-1].(string)
		if nameable(last) && nameable(string(rule.Root(to))) && !heir.Opposed(name, last) && g.canHold(was, now, sign) {
			found = append(found, candidate{sign, to, now})
		}
	}
	for _, other := range heir.Mentioned(was.DeprecationMessage, new.properties) {
		// With other words, a flag often means the opposite, and an older property is what the value came from.
		if was.Type != "boolean" && !old.has(other) || heir.Compare(name, other) > heir.Unrelated {
			consider(notice, rule.Path{other}, new.properties[other])
		}
	}
	for _, other := range heir.Described(was.Description, added) {
		consider(sameText, rule.Path{other}, added[other])
	}
	for _, guess := range heir.Guesses(g.new, name, new.properties) {
		root := string(rule.Root(guess.To))
		now := new.properties[root]
		_, isNew := added[root]
		switch _, inner, isObject := pschema.Referenced(g.new, now.TypeSpec); {
		case len(guess.To) > 1 && isNew && isObject:
			field, _ := guess.To[1].(string)
			consider(sameField, guess.To, inner.Properties[field])
		case len(guess.To) > 1:
		case guess.Likeness >= heir.SameWords && (isNew || old.has(root)):
			consider(sameWords, guess.To, now)
		case isNew:
			consider(likeName, guess.To, now)
		}
	}
	return found
}

// canHold reports whether a value fits a new property as it is or, on a strong sign, in or out of a list.
func (g *graph) canHold(was, now schema.PropertySpec, sign sign) bool {
	return !slices.ContainsFunc(g.compareTypes(rule.Path{""}, rule.Path{""}, was.TypeSpec, now.TypeSpec, true),
		func(c change) bool {
			if c.kind == nested {
				return !g.sameBlock(typeRef(c.inner.old), typeRef(c.inner.new))
			}
			listed := c.kind == retyped && (c.have == "list" || c.want == "list")
			return c.have != "" && (!listed || sign < sameWords)
		})
}

func typeRef(token string) schema.TypeSpec { return schema.TypeSpec{Ref: "#/types/" + token} }

// removal is the change for a property with no heir. A `drop` runs before the provider's upgraders and hooks, so it
// is offered only where nothing suggests that they read the value.
func (g *graph) removal(name string, old, new object, added map[string]schema.PropertySpec) change {
	const keep = "; an upgrader may read it, so accept this rather than `drop` it"
	was, path := old.properties[name], rule.Path{name}
	found := change{kind: removed, verdict: Undecided, was: path, at: path, what: "was removed"}
	switch mentioned := heir.Mentioned(was.DeprecationMessage, new.properties); {
	case len(mentioned) > 0:
		found.evidence = "its deprecation notice points to " + someOf(mentioned) + keep
	case len(added) > 0:
		found.evidence = "its value may have gone into " + someOf(slices.Sorted(maps.Keys(added))) + keep
	case slices.Contains(old.required, name):
		found.evidence = "it was required" + keep
	default:
		if related := g.relatives(name, new); len(related) > 0 {
			found.evidence = "its value may have gone into " + someOf(related) + keep
			break
		}
		found.verdict = Guess
		found.evidence = "nothing new takes its place; leave the rule out if an upgrader or hook reads it"
	}
	return found
}

// relatives lists the properties with a like name or the start of it and, for a name of something, the IDs that may
// be built from it.
func (g *graph) relatives(name string, among object) (found []string) {
	if len(among.properties) > mostSearched {
		return nil
	}
	for _, other := range slices.Sorted(maps.Keys(among.properties)) {
		begins := strings.HasPrefix(bridgestate.Snake(name), bridgestate.Snake(other)+"_")
		if begins || strings.HasSuffix(name, "Name") && strings.HasSuffix(other, "Id") {
			found = append(found, other)
		}
	}
	for _, guess := range heir.Guesses(g.new, name, among.properties) {
		if len(guess.To) == 1 && !slices.Contains(found, guess.To.String()) {
			found = append(found, guess.To.String())
		}
	}
	return found
}

// someOf lists the first few names.
func someOf(names []string) string {
	const most = 4
	if len(names) > most {
		names = append(names[:most:most], "...")
	}
	return strings.Join(names, ", ")
}
