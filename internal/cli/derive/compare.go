package derive

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
	"github.com/stateshim/stateshim/internal/ruleset/ruletext"
)

const unknowable = "; no rule can know the new value, so use `refresh`, `drop` or a Go function"

// compareObjects lists the changes to an object's own properties, and the nested types to look into.
func (g *graph) compareObjects(old, new object) []change {
	added := map[string]string{} // by spelling, which is without case and underscores
	for name := range new.properties {
		if _, had := old.properties[name]; !had && nameable(name) {
			added[spelling(name)] = max(added[spelling(name)], name)
		}
	}
	var changes []change
	var gone []string
	explained := map[string]Verdict{} // the new names that an old one has become
	for _, name := range slices.Sorted(maps.Keys(old.properties)) {
		path, was := rule.Path{name}, old.properties[name]
		if !nameable(name) {
			continue
		}
		if now, kept := new.properties[name]; kept {
			changes = append(changes, g.compareTypes(path, path, was.TypeSpec, now.TypeSpec, false)...)
			continue
		}
		heir := heirOf(name, added)
		if heir == "" || explained[heir] != "" {
			gone = append(gone, name)
			continue
		}
		inside := g.compareTypes(path, rule.Path{heir}, was.TypeSpec, new.properties[heir].TypeSpec, true)
		move := change{kind: renamed, verdict: Certain, was: path, at: path, to: rule.Path{heir}, what: "is now " + heir}
		// Moving a value that cannot take the new shape would put a misfit under the new name.
		if slices.ContainsFunc(inside, func(c change) bool { return c.have != "" && c.verdict != Certain }) {
			move.kind, move.verdict, move.have = opaque, Undecided, inside[0].have
			move.what, inside = move.what+", of another kind"+unknowable, nil
		}
		if len(inside) > 0 && inside[0].kind == retyped && len(inside[0].at) == 1 {
			move.have, move.want, move.what = inside[0].have, inside[0].want, fmt.Sprintf("is now %s, %s", heir, article(inside[0].want))
			inside = inside[1:]
		}
		changes, explained[heir] = append(append(changes, move), inside...), Certain
	}
	for _, name := range gone {
		changes = append(changes, g.explainRemoval(name, old, new, explained))
	}
	return append(changes, additions(old, new, explained)...)
}

// nameable reports whether a path can name a property. In quotes, a last backslash escapes the closing one.
func nameable(name string) bool {
	return !bridgestate.IsReserved(name) && name != rule.Wildcard && name != "" && !strings.HasSuffix(name, `\`)
}

func spelling(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// heirOf finds the new property that is the plural of a name, its singular, or another spelling of it.
func heirOf(name string, added map[string]string) string {
	for _, form := range bridgestate.Forms(name) {
		if heir := added[spelling(form)]; heir != "" {
			return heir
		}
	}
	return ""
}

func additions(old, new object, explained map[string]Verdict) []change {
	var changes []change
	for _, name := range slices.Sorted(maps.Keys(new.properties)) {
		property, path := new.properties[name], rule.Path{name}
		if _, had := old.properties[name]; had || explained[name] != "" {
			continue
		}
		constant, err := json.Marshal(property.Default)
		if property.Default != nil && err == nil && (property.ReplaceOnChanges || property.WillReplaceOnChanges) {
			changes = append(changes, change{
				kind: defaulted, verdict: Guess, was: path, at: path, constant: string(constant), what: "is new, and replaces the resource when it changes",
				evidence: "existing resources probably behave as its default says",
			})
		} else if slices.Contains(new.required, name) {
			changes = append(changes, change{
				kind: required, verdict: Undecided, was: path, at: path,
				what: "is a new required %s, which old state lacks; a `default` or `refresh` rule can fill an output",
			})
		}
	}
	return changes
}

// compareTypes compares the types of one property. flipped says that the bridge has changed its name
// too, as it does when a list of one becomes its element, or back.
func (g *graph) compareTypes(was, at rule.Path, old, new schema.TypeSpec, flipped bool) []change {
	have, want := pschema.TypeOf(g.old, old), pschema.TypeOf(g.new, new)
	oldToken, oldType, oldNamed := pschema.Referenced(g.old, old)
	newToken, newType, newNamed := pschema.Referenced(g.new, new)
	each := func(path rule.Path) rule.Path { return append(slices.Clip(path), rule.Wildcard) }
	elements := func(old, new *schema.TypeSpec) []change {
		if old == nil || new == nil {
			return nil
		}
		return g.compareTypes(each(was), each(at), *old, *new, false)
	}
	found := change{kind: retyped, verdict: Certain, was: was, at: at, have: have, want: want, what: fmt.Sprintf("was %s, and is now %s", article(have), article(want))}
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
		if have == "string" && !flipped {
			found.verdict, found.evidence = Guess, "if the string held several values, use `split` instead"
		}
	case have == "list" && old.Items != nil:
		inside = g.compareTypes(each(was), at, *old.Items, new, false)
	case want == "object" && newNamed && len(newType.Properties) == 1:
		for name, only := range newType.Properties {
			if found.kind = opaque; pschema.TypeOf(g.new, only.TypeSpec) == have {
				found.kind, found.to = renamed, append(slices.Clip(at), name)
				found.verdict, found.evidence = Guess, "the object has only "+name+", of the same type"
			}
		}
	case have == "object" || want == "object":
		found.kind = opaque
	}
	// A list of one helps nothing if its element is of another kind.
	if len(inside) > 0 && inside[0].kind == opaque && len(inside[0].at) <= len(at)+1 || found.kind == retyped && found.verdict == Guess && len(inside) > 0 {
		found.kind, found.evidence, inside = opaque, "", nil
	}
	if found.kind == opaque {
		found.verdict = Undecided
		found.what += unknowable
	}
	return append([]change{found}, inside...)
}

func compareEnums(was, at rule.Path, old, new []schema.EnumValueSpec) []change {
	spellings := map[string]string{}
	for _, v := range new {
		spellings[strings.ToLower(fmt.Sprint(v.Value))] = fmt.Sprint(v.Value)
	}
	var respelledTo, gone []string
	for _, v := range old {
		text := fmt.Sprint(v.Value)
		switch now, found := spellings[strings.ToLower(text)]; {
		case len(new) == 0 || now == text || slices.ContainsFunc(new, func(n schema.EnumValueSpec) bool { return fmt.Sprint(n.Value) == text }):
		case !found:
			gone = append(gone, text)
		case !slices.Contains(respelledTo, ruletext.Quote(now)):
			respelledTo = append(respelledTo, ruletext.Quote(now))
		}
	}
	var changes []change
	if respelledTo != nil {
		changes = append(changes, change{
			kind: respelled, verdict: Certain, was: was, at: at, constant: strings.Join(respelledTo, ", "), what: "has values whose letter case changed",
		})
	}
	if gone != nil {
		changes = append(changes, change{
			kind: opaque, verdict: Undecided, was: was, at: at, what: "no longer allows " + strings.Join(gone, ", ") + "; a `set` rule can map a value",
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
