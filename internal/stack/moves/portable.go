package moves

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// forEveryStack rewrites moves that name resources by URN, so that they name no stack. The result has the same
// effect on stored. It also returns the causes of the moves that still need a URN.
func forEveryStack(exact Set, stored []apitype.ResourceV3) (Set, []resource.URN) {
	set := exact
	if want, err := decide(stored, nil, exact); err == nil {
		named := newNamer(want).rewrite()
		got, err := decide(stored, nil, named)
		if err == nil && slices.Equal(got.Changes, want.Changes) && got.checkSettled() == nil {
			set = named
		}
	}
	return set, set.tiedToStack()
}

func (s Set) tiedToStack() (causes []resource.URN) {
	isURN := func(name string) bool { return resource.URN(name).IsValid() }
	tied := map[string]bool{}
	for _, c := range s.Components { // each comes after its parent
		tied[c.Name] = isURN(c.Parent) || tied[c.Parent]
	}
	for _, m := range s.Moves {
		if isURN(m.From) || isURN(m.Parent) || tied[m.Parent] {
			causes = append(causes, m.cause)
		}
	}
	slices.Sort(causes)
	return slices.Compact(causes)
}

// A namer finds the words that pick out a resource of a plan without its URN.
type namer struct {
	*Plan
	// bearers counts the resources that have a name, before the moves or after them.
	bearers map[string]int
	// declared has the name of every component, and the resource that it stands for if that is stored.
	declared map[string]*node
	result   Set
}

func newNamer(p *Plan) *namer {
	w := &namer{Plan: p, bearers: map[string]int{}, declared: map[string]*node{}, result: Set{Moves: []Move{}}}
	for _, n := range p.tree.nodes {
		w.bearers[n.urn.Name()]++
		if n.newURN.Name() != n.urn.Name() {
			w.bearers[n.newURN.Name()]++
		}
	}
	for _, c := range p.set.Components {
		w.declared[c.Name] = nil
	}
	return w
}

func (w *namer) rewrite() Set {
	for _, c := range w.set.Components {
		c.Parent = w.parent(c.Parent)
		w.result.Components = append(w.result.Components, c)
	}
	for _, m := range w.set.Moves {
		n := w.tree.byURN[resource.URN(m.From)]
		m.Parent = w.parent(m.Parent)
		m.where = suggested // like a file's entry, it may match nothing
		if named, unique := w.pick(m, n); unique {
			m = named
		} else if m.Parent == "" && m.Type == "" && m.To == n.inheritedName() {
			continue // it follows its parent
		}
		w.result.Moves = append(w.result.Moves, m)
	}
	return w.result
}

// pick always gives both types, since another stack may have more resources of that name.
func (w *namer) pick(m Move, n *node) (named Move, unique bool) {
	m.From = n.urn.Name()
	m.When = Condition{Type: string(n.urn.Type()), ParentType: n.parentType()}
	isUnique := func() bool { return slices.Equal(matcher{Move: m}.find(w.tree), []*node{n}) }
	if !isUnique() && n.parent != nil && !strings.Contains(m.To, parentPlaceholder) {
		m.When.Parent = n.parent.urn.Name()
	}
	return m, isUnique()
}

// parent replaces a URN by a name that only its resource has. Failing that it declares a component, which says
// the type too.
func (w *namer) parent(given string) string {
	n := w.tree.byURN[resource.URN(given)]
	if n == nil {
		return given
	}
	old, now := n.urn.Name(), n.newURN.Name()
	owner, taken := w.declared[old]
	switch {
	case isRoot(n.urn):
		return string(resource.RootStackType)
	case w.bearers[now] == 1 && (now == old || n.name != ""):
		return now
	case w.bearers[old] == 1, owner == n:
		return old
	case n.custom || taken:
		return given
	}
	w.declared[old] = n
	c := Component{Name: old, Type: string(n.urn.Type())}
	if n.parent != nil && !isRoot(n.parent.urn) {
		c.Parent = w.parent(string(n.parent.urn))
	}
	w.result.Components = append(w.result.Components, c)
	return old
}
