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
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// A side is a resource that a preview deletes or creates.
type side struct {
	apitype.ResourceV3
	// inputs holds the JSON of each input that the program gave and the preview knows.
	inputs   map[string]string
	unknown  []string
	children []*side
	twin     *side
	deleted  bool
}

func newSide(r apitype.ResourceV3, deleted bool) *side {
	s := &side{ResourceV3: r, inputs: map[string]string{}, deleted: deleted}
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

// pair matches until nothing more follows, since each pair is a clue to its relatives.
func (p *pairing) pair() {
	clues := []clue{noClue, p.byChild, p.byPlace, func(s *side) string { return s.URN.Name() }}
	for i := 0; i < len(clues); i++ {
		groups, appearances := p.groups(clues[i])
		found := false
		for _, g := range groups {
			if len(g.deletes) != 1 || len(g.creates) != 1 || appearances[g.deletes[0]] != 1 {
				continue
			}
			// With every input unknown, the type alone is no evidence.
			if c := g.creates[0]; i > 0 || len(c.inputs) > 0 || len(c.unknown) == 0 {
				g.deletes[0].twin, c.twin, found = c, g.deletes[0], true
			}
		}
		if found {
			i = -1
		}
	}
}

type group struct{ deletes, creates []*side }

// groups gathers the unpaired resources that could be one another, and counts the groups of each
// delete. An unknown input matches anything, so a delete is tried once for each set of unknowns.
func (p *pairing) groups(hint clue) (groups []*group, appearances map[*side]int) {
	byKey, masks := map[string]*group{}, map[tokens.Type]map[string][]string{}
	for _, c := range p.creates {
		if c.twin != nil || hint(c) == "" {
			continue
		}
		key := p.key(c, c.unknown, hint)
		if byKey[key] == nil {
			byKey[key] = &group{}
			groups = append(groups, byKey[key])
		}
		byKey[key].creates = append(byKey[key].creates, c)
		if masks[c.Type] == nil {
			masks[c.Type] = map[string][]string{}
		}
		masks[c.Type][fmt.Sprintf("%q", c.unknown)] = c.unknown
	}
	appearances = map[*side]int{}
	for _, d := range p.deletes {
		for _, mask := range masks[d.Type] {
			if g := byKey[p.key(d, mask, hint)]; g != nil && d.twin == nil {
				g.deletes = append(g.deletes, d)
				appearances[d]++
			}
		}
	}
	return groups, appearances
}

func (p *pairing) key(s *side, mask []string, hint clue) string {
	inputs := maps.Clone(s.inputs)
	for _, key := range mask {
		delete(inputs, key)
	}
	var provider resource.URN
	if ref, err := providers.ParseReference(s.Provider); err == nil && !engineNamed(ref.URN()) {
		provider = p.current(ref.URN())
	}
	return fmt.Sprintf("%q %t %q %q %q %q", s.Type, s.Custom, provider, mask, inputs, hint(s))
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
