package moves

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// A Suggestion is the moves that a preview implies.
type Suggestion struct {
	Set
	Ambiguous []Ambiguity `json:"ambiguous"`
	// OneStack has the deleted resources whose entries need a URN, and so fit only this stack.
	OneStack []resource.URN `json:"oneStack,omitempty"`
	// Renamed leads from each deleted resource that the moves keep to the created one that it becomes.
	Renamed map[resource.URN]resource.URN `json:"-"`

	byCause    map[resource.URN][]Move
	components map[string]Component
}

// An Ambiguity is deletes and creates that may be the same resources, and are left alone.
type Ambiguity struct {
	Deletes []resource.URN `json:"deletes"`
	Creates []resource.URN `json:"creates"`
}

// Suggest pairs the resources that a preview deletes with those it creates. stored is the whole state. The moves
// name no stack wherever that is possible, and applying them twice changes nothing.
func Suggest(stored, deleted, created []apitype.ResourceV3) Suggestion {
	p := &pairing{byURN: map[resource.URN]*side{}}
	p.deletes, p.creates = p.add(deleted, true), p.add(created, false)
	for _, d := range p.deletes {
		if parent := p.byURN[d.Parent]; parent != nil {
			parent.children = append(parent.children, d)
		}
	}
	p.pair()

	s := Suggestion{Set: Set{Moves: []Move{}}, Ambiguous: []Ambiguity{}, Renamed: map[resource.URN]resource.URN{}}
	doubtful := map[*side]bool{}
	for _, g := range p.undecided() {
		s.Ambiguous = append(s.Ambiguous, Ambiguity{urnsOf(g.deletes), urnsOf(g.creates)})
		for _, c := range g.creates {
			doubtful[c] = true
		}
	}
	w := suggester{pairing: p, set: &s.Set, doubtful: doubtful, declared: map[string]*side{}}
	for _, d := range p.deletes {
		if d.twin != nil && w.move(d) {
			s.Renamed[d.URN] = d.twin.URN
		} else if d.twin != nil {
			s.Ambiguous = append(s.Ambiguous, Ambiguity{[]resource.URN{d.URN}, []resource.URN{d.twin.URN}})
		}
	}
	s.keepNames(stored, p)
	s.Set, s.OneStack = forEveryStack(s.Set, stored)
	s.index()
	return s
}

// keepNames stops a child that the program has not renamed from following its parent's new name.
func (s *Suggestion) keepNames(stored []apitype.ResourceV3, p *pairing) {
	for _, r := range stored {
		parent, renamed := s.Renamed[r.Parent]
		if renamed && !r.Delete && p.byURN[r.URN] == nil && parent.Name() != r.Parent.Name() &&
			strings.HasPrefix(r.URN.Name(), r.Parent.Name()) {
			s.Moves = append(s.Moves, Move{From: string(r.URN), To: r.URN.Name(), cause: r.Parent})
		}
	}
}

func (s *Suggestion) index() {
	s.byCause, s.components = map[resource.URN][]Move{}, map[string]Component{}
	for _, m := range s.Moves {
		s.byCause[m.cause] = append(s.byCause[m.cause], m)
	}
	for _, c := range s.Components {
		s.components[c.Name] = c
	}
}

// For returns the part of the suggestion that renames one deleted resource. It is empty if that only follows its
// parent.
func (s Suggestion) For(deleted resource.URN) Set {
	part := Set{Moves: s.byCause[deleted]}
	for _, m := range part.Moves {
		for c, found := s.components[m.Parent]; found; c, found = s.components[c.Parent] {
			if slices.Contains(part.Components, c) {
				break
			}
			part.Components = append(part.Components, c)
		}
	}
	return part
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
	m := Move{From: string(d.URN), To: d.twin.URN.Name(), cause: d.URN}
	named := true
	if d.URN.Type() != d.twin.URN.Type() {
		m.Type = string(d.twin.URN.Type())
	}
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
