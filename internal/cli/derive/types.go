package derive

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
)

const (
	unknowable = "; no rule can know the new value, so use `refresh` or a Go function"
	upgradable = "leave the rule out if an upgrader converts it"
)

// duration matches the names of strings that usually hold a unit, as in "30s".
var duration = regexp.MustCompile(`(?i)(timeout|duration|interval|keepalive)$`)

// compareTypes compares the types of one property. moved says that its name has changed too.
func (g *graph) compareTypes(was, at rule.Path, old, new schema.TypeSpec, moved bool) []change {
	have, want := pschema.TypeOf(g.old, old), pschema.TypeOf(g.new, new)
	oldToken, oldType, oldNamed := pschema.Referenced(g.old, old)
	newToken, newType, newNamed := pschema.Referenced(g.new, new)
	elements := func(old, new *schema.TypeSpec) []change {
		if old == nil || new == nil {
			return nil
		}
		return g.compareTypes(each(was), each(at), *old, *new, false)
	}
	found := change{
		kind: retyped, verdict: Guess, was: was, at: at, have: have, want: want, evidence: upgradable,
		what: fmt.Sprintf("was %s, and is now %s", article(have), article(want)),
	}
	var inside []change
	switch {
	case want == "" || have == "":
		return nil
	case have == "list" && want == "list":
		return elements(old.Items, new.Items)
	case have == "object" && want == "object" && oldNamed && newNamed:
		return []change{{kind: nested, was: was, at: at, inner: typePair{oldToken, newToken}}}
	case have == "object" && want == "object" && !oldNamed && !newNamed:
		return elements(old.AdditionalProperties, new.AdditionalProperties)
	case have == "object" && want == "object":
		found.kind, found.what = opaque, "has changed between a map and an object with fixed properties"
	case have == want:
		return compareEnums(was, at, oldType.Enum, newType.Enum)
	case want == "list" && new.Items != nil:
		inside = g.compareTypes(was, each(at), old, *new.Items, false)
		if g.sameBlock(old, *new.Items) {
			found.verdict, found.evidence = Certain, ""
		}
		if have == "string" {
			found.evidence = "use `split` instead if the string held several values, and " + upgradable
		}
		if have == "string" && !moved && len(inside) > 0 {
			found.kind = opaque
		}
	case have == "list" && old.Items != nil:
		inside = g.compareTypes(each(was), at, *old.Items, new, false)
		found.evidence = "the rule fails on a list of two or more, which the old schema allows"
		// A list of values that becomes a block is usually spread over several blocks.
		if want == "object" && pschema.TypeOf(g.old, *old.Items) != want {
			found.kind = opaque
		}
	case want == "object" && newNamed && len(newType.Properties) == 1:
		for name, only := range newType.Properties {
			found.kind = opaque
			if pschema.TypeOf(g.new, only.TypeSpec) == have && nameable(name) {
				found.kind, found.to = renamed, append(slices.Clip(at), name)
				found.evidence = "the object has only " + name + ", of the same type"
			}
		}
	case have == "object" || want == "object":
		found.kind = opaque
	case have == "string" && want == "number" && duration.MatchString(fmt.Sprint(was[len(was)-1])):
		found.kind, found.what = opaque, found.what+", and may have held a unit, as in 30s"
	}
	// A list of one helps nothing if its element is of another kind.
	if len(inside) > 0 && inside[0].kind == opaque && len(inside[0].at) <= len(at)+1 {
		found.kind = opaque
	}
	if found.kind == opaque {
		found.verdict, found.what, found.evidence, inside = Undecided, found.what+unknowable, "", nil
	}
	return guessedWith(append([]change{found}, inside...))
}

func each(path rule.Path) rule.Path { return append(slices.Clip(path), rule.Wildcard) }

// sameBlock reports whether two types are objects, and the new one keeps at least half of the old one's properties.
// Upstream stores such a block as a list in both versions, so an upgrader sees no difference when it is wrapped.
func (g *graph) sameBlock(old, new schema.TypeSpec) bool {
	_, was, _ := pschema.Referenced(g.old, old)
	_, now, _ := pschema.Referenced(g.new, new)
	kept := 0
	for name := range now.Properties {
		if _, had := was.Properties[name]; had {
			kept++
		}
	}
	return kept > 0 && 2*kept >= len(was.Properties)
}

func compareEnums(was, at rule.Path, old, new []schema.EnumValueSpec) []change {
	spellings := map[string][]string{}
	for _, v := range new {
		text := fmt.Sprint(v.Value)
		spellings[strings.ToLower(text)] = append(spellings[strings.ToLower(text)], text)
	}
	var respelledTo, gone []string
	for _, v := range old {
		text := fmt.Sprint(v.Value)
		switch now := spellings[strings.ToLower(text)]; {
		case len(new) == 0 || slices.Contains(now, text):
		case len(now) != 1:
			gone = append(gone, text)
		case !slices.Contains(respelledTo, now[0]):
			respelledTo = append(respelledTo, now[0])
		}
	}
	var changes []change
	if respelledTo != nil {
		changes = append(changes, change{
			kind: respelled, verdict: Certain, was: was, at: at,
			spellings: respelledTo, what: "has values whose letter case changed",
		})
	}
	if gone != nil {
		changes = append(changes, change{
			kind: opaque, verdict: Undecided, was: was, at: at,
			what: "no longer allows " + strings.Join(gone, ", ") + "; a `set` rule can map a value",
		})
	}
	return changes
}

func article(typeName string) string {
	if typeName == "object" {
		return "an object or map"
	}
	return "a " + typeName
}
