package moves

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// A Suggestion is the moves that a preview implies.
type Suggestion struct {
	Set
	Ambiguous []Ambiguity `json:"ambiguous"`
}

// An Ambiguity is deletes and creates that may be the same resources, and are left alone.
type Ambiguity struct {
	Deletes []resource.URN `json:"deletes"`
	Creates []resource.URN `json:"creates"`
}

// Suggest pairs the resources that a preview deletes with those it creates. Its moves name URNs that
// the program no longer has, so applying them twice changes nothing.
func Suggest(deleted, created []apitype.ResourceV3) Suggestion {
	p := &pairing{byURN: map[resource.URN]*side{}}
	p.deletes, p.creates = p.add(deleted, true), p.add(created, false)
	for _, d := range p.deletes {
		if parent := p.byURN[d.Parent]; parent != nil {
			parent.children = append(parent.children, d)
		}
	}
	p.pair()

	s := Suggestion{Set: Set{Moves: []Move{}}, Ambiguous: []Ambiguity{}}
	groups, _ := p.groups(noClue)
	doubtful := map[*side]bool{}
	for _, g := range groups {
		if len(g.deletes) > 0 {
			s.Ambiguous = append(s.Ambiguous, Ambiguity{urnsOf(g.deletes), urnsOf(g.creates)})
			for _, c := range g.creates {
				doubtful[c] = true
			}
		}
	}
	w := suggester{pairing: p, set: &s.Set, doubtful: doubtful, declared: map[string]*side{}}
	for _, d := range p.deletes {
		if d.twin != nil && !w.move(d) {
			s.Ambiguous = append(s.Ambiguous, Ambiguity{[]resource.URN{d.URN}, []resource.URN{d.twin.URN}})
		}
	}
	return s
}

func (p *pairing) add(resources []apitype.ResourceV3, deleted bool) (sides []*side) {
	for _, r := range resources {
		if r.URN.IsValid() && !r.Delete && !r.External && !engineNamed(r.URN) {
			p.byURN[r.URN] = newSide(r, deleted)
			sides = append(sides, p.byURN[r.URN])
		}
	}
	slices.SortFunc(sides, func(a, b *side) int { return cmp.Compare(a.URN, b.URN) })
	return sides
}

func urnsOf(sides []*side) (urns []resource.URN) {
	for _, s := range sides {
		urns = append(urns, s.URN)
	}
	return urns
}

// A suggester writes pairs as moves.
type suggester struct {
	*pairing
	set      *Set
	doubtful map[*side]bool
	declared map[string]*side
}

// move reports false if the new parent cannot be named.
func (w suggester) move(d *side) bool {
	m, named := Move{From: string(d.URN), To: d.twin.URN.Name()}, true
	if w.current(d.Parent) != d.twin.Parent {
		m.Parent, named = w.parent(d.twin.Parent)
	}
	if named {
		w.set.Moves = append(w.set.Moves, m)
	}
	return named
}

// parent names a parent of the program in terms of the state, and declares it if it is a new component.
func (w suggester) parent(urn resource.URN) (name string, named bool) {
	s := w.byURN[urn]
	switch {
	case !urn.IsValid() || isRoot(urn):
		return string(resource.RootStackType), true
	case s == nil:
		return string(urn), true
	case s.twin != nil:
		return string(s.twin.URN), true
	case s.Custom || w.doubtful[s]:
		return "", false
	}
	if w.declared[urn.Name()] == nil {
		above, named := w.parent(s.Parent)
		if above == string(resource.RootStackType) {
			above = ""
		}
		if named && w.declared[urn.Name()] == nil {
			w.declared[urn.Name()] = s
			w.set.Components = append(w.set.Components, Component{
				Name: urn.Name(), Type: string(s.Type), Parent: above,
			})
		}
	}
	return urn.Name(), w.declared[urn.Name()] == s
}
