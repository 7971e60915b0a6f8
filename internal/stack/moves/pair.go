package moves

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
)

// A side is a resource that a preview deletes or creates.
type side struct {
	apitype.ResourceV3
	// inputs holds the JSON of each input that the program gave and the preview knows.
	inputs  map[string]string
	unknown []string
	// values has the scalars in those inputs. See [valuesOf].
	values        []string
	unknownValues int

	children []*side
	twin     *side
	deleted  bool
}

func newSide(r apitype.ResourceV3, deleted bool) *side {
	s := &side{ResourceV3: r, inputs: map[string]string{}, deleted: deleted}
	s.values, s.unknownValues = valuesOf(r.Inputs)
	// Defaults include automatic names, which differ with the logical name.
	defaults, _ := r.Inputs["__defaults"].([]any)
	for _, key := range slices.Sorted(maps.Keys(r.Inputs)) {
		if strings.HasPrefix(key, "__") || slices.Contains(defaults, any(key)) {
			continue
		}
		text, _ := json.Marshal(r.Inputs[key]) // it was decoded from JSON
		if strings.Contains(string(text), plugin.UnknownStringValue) {
			s.unknown = append(s.unknown, key)
		} else {
			s.inputs[key] = string(text)
		}
	}
	return s
}

// A pairing finds which delete and create are the same resource.
type pairing struct {
	deletes, creates []*side
	byURN            map[resource.URN]*side
}

// A clue tells apart resources of equal inputs. It is empty if it has nothing to say.
type clue func(*side) string

func noClue(*side) string { return "any" }

func byName(s *side) string { return s.URN.Name() }

// pair matches until nothing more follows, since each pair is a clue to its relatives. Types may differ only
// where a resource has no candidate of its own type.
func (p *pairing) pair() {
	for p.pairWithinTypes() || p.pairAcrossTypes() || p.pairByValues() {
	}
}

// pairWithinTypes reports whether it found a pair.
func (p *pairing) pairWithinTypes() bool {
	for i, hint := range []clue{noClue, p.byChild, p.byPlace, byName} {
		// With every input unknown, the type alone is no evidence.
		enough := func(_, c *side) bool { return i > 0 || len(c.inputs) > 0 || len(c.unknown) == 0 }
		if join(p.groups(p.sameType(), hint), enough) {
			return true
		}
	}
	return false
}

// undecided returns the groups that were left with both a delete and a create.
func (p *pairing) undecided() []*group {
	across := slices.DeleteFunc(p.groups(p.otherType(), noClue), func(g *group) bool { return !g.mayChangeType() })
	return append(p.groups(p.sameType(), noClue), across...)
}

type group struct{ deletes, creates []*side }

// join pairs each delete and create that have only each other, if there is enough evidence.
func join(groups []*group, enough func(deleted, created *side) bool) (found bool) {
	appearances := map[*side]int{}
	for _, g := range groups {
		for _, d := range g.deletes {
			appearances[d]++
		}
	}
	for _, g := range groups {
		d, c := g.deletes[0], g.creates[0]
		if len(g.deletes) == 1 && len(g.creates) == 1 && appearances[d] == 1 && enough(d, c) {
			d.twin, c.twin, found = c, d, true
		}
	}
	return found
}

// A likeness says which resources can be one another.
type likeness struct {
	// kind must be equal. It is empty for a resource that is out of the question.
	kind func(*side) string
	// inputs reports whether the inputs must be equal too.
	inputs func(*side) bool
}

func (p *pairing) sameType() likeness {
	return likeness{
		kind:   func(s *side) string { return fmt.Sprintf("%q %t %q", s.Type, s.Custom, p.provider(s)) },
		inputs: func(*side) bool { return true },
	}
}

// groups gathers the unpaired deletes and creates that could be one another. An unknown input matches anything,
// so a delete is tried once for each set of unknowns.
func (p *pairing) groups(like likeness, hint clue) (groups []*group) {
	key := func(s *side, mask []string) string {
		if !like.inputs(s) {
			return fmt.Sprintf("%q %q", like.kind(s), hint(s))
		}
		inputs := maps.Clone(s.inputs)
		for _, name := range mask {
			delete(inputs, name)
		}
		return fmt.Sprintf("%q %q %q %q", like.kind(s), hint(s), mask, inputs)
	}
	byKey, masks := map[string]*group{}, map[string]map[string][]string{}
	for _, c := range p.creates {
		kind := like.kind(c)
		if c.twin != nil || kind == "" || hint(c) == "" {
			continue
		}
		var mask []string
		if like.inputs(c) {
			mask = c.unknown
		}
		k := key(c, mask)
		if byKey[k] == nil {
			byKey[k] = &group{}
			groups = append(groups, byKey[k])
		}
		byKey[k].creates = append(byKey[k].creates, c)
		if masks[kind] == nil {
			masks[kind] = map[string][]string{}
		}
		masks[kind][fmt.Sprintf("%q", mask)] = mask
	}
	for _, d := range p.deletes {
		if d.twin != nil {
			continue
		}
		for _, mask := range masks[like.kind(d)] {
			if g := byKey[key(d, mask)]; g != nil {
				g.deletes = append(g.deletes, d)
			}
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return len(g.deletes) == 0 })
}

// provider is empty for a default provider, whose name has its version.
func (p *pairing) provider(s *side) resource.URN {
	if ref, err := providers.ParseReference(s.Provider); err == nil && !engineNamed(ref.URN()) {
		return p.current(ref.URN())
	}
	return ""
}

// current is the URN that the program uses for a resource, as far as is known.
func (p *pairing) current(urn resource.URN) resource.URN {
	if s := p.byURN[urn]; s != nil && s.deleted && s.twin != nil {
		return s.twin.URN
	}
	return urn
}

// byChild is the new parent of a resource's paired children, if they agree.
func (p *pairing) byChild(s *side) string {
	if !s.deleted {
		return string(s.URN)
	}
	var parent resource.URN
	for _, child := range s.children {
		if child.twin == nil {
			continue
		}
		if parent != "" && parent != child.twin.Parent {
			return ""
		}
		parent = child.twin.Parent
	}
	return string(parent)
}

// byPlace is the parent, and what the name adds to the parent's.
func (p *pairing) byPlace(s *side) string {
	if !s.Parent.IsValid() {
		return ""
	}
	return fmt.Sprintf("%q %q", p.current(s.Parent), strings.TrimPrefix(s.URN.Name(), s.Parent.Name()))
}
