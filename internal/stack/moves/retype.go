package moves

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
)

// otherType is the likeness of resources whose types differ. A resource stays in its package and keeps its inputs.
// A component has no object in the cloud, so neither matters for it.
func (p *pairing) otherType() likeness {
	hasOwnType := map[*side]bool{}
	for _, g := range p.groups(p.sameType(), noClue) {
		for _, s := range slices.Concat(g.deletes, g.creates) {
			hasOwnType[s] = true
		}
	}
	kind := func(s *side) string {
		switch {
		case hasOwnType[s] || providers.IsProviderType(s.Type):
			return ""
		case !s.Custom:
			return "component"
		}
		return fmt.Sprintf("%q %q", packageOf(s.URN), p.provider(s))
	}
	return likeness{kind: kind, inputs: func(s *side) bool { return s.Custom }}
}

// pairAcrossTypes reports whether it found a pair.
func (p *pairing) pairAcrossTypes() bool {
	like := p.otherType()
	isComponent := func(d, c *side) bool { return !d.Custom && d.Type != c.Type }
	return join(p.groups(like, noClue), isRetyped) ||
		join(p.groups(like, p.byChild), func(d, c *side) bool { return isComponent(d, c) || isRetyped(d, c) }) ||
		join(p.groups(like, p.byPlace), isRetyped) ||
		join(p.groups(like, byName), isRetyped)
}

// isRetyped wants two of three signs, since unrelated types can have equal inputs: there are known inputs, the
// name is the same, and one type's name holds the other's. A component's inputs are not compared, and are no sign.
func isRetyped(d, c *side) bool {
	sameName := d.URN.Name() == c.URN.Name()
	hasInputs := c.Custom && len(c.inputs) > 0
	old, now := typeName(d), typeName(c)
	related := strings.Contains(old, now) || strings.Contains(now, old)
	return d.Type != c.Type && (hasInputs && (sameName || related) || sameName && related)
}

func typeName(s *side) string {
	token := string(s.URN.Type())
	return strings.ToLower(token[strings.LastIndex(token, ":")+1:])
}

// mayChangeType reports whether a group of resources that no clue tells apart is worth a person's look.
func (g *group) mayChangeType() bool {
	if !g.creates[0].Custom {
		return false
	}
	// One of each type is enough: a pair with the same name has been made already.
	oneOfEach := func(sides []*side) map[string]*side {
		byType := map[string]*side{}
		for _, s := range sides {
			byType[string(s.Type)] = s
		}
		return byType
	}
	creates := oneOfEach(g.creates)
	for _, d := range oneOfEach(g.deletes) {
		for _, c := range creates {
			if isRetyped(d, c) {
				return true
			}
		}
	}
	return false
}
