package moves

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// decide gives every node its new URN and parent. It returns the entries that match nothing.
func (t *tree) decide(set Set) ([]string, error) {
	unmatched, err := t.match(set.Moves)
	if err != nil {
		return nil, err
	}
	if err := t.reparent(set.Components); err != nil {
		return nil, err
	}
	taken := make(map[resource.URN]*node, len(t.nodes))
	for _, n := range t.nodes {
		if err := n.place(set, nil); err != nil {
			return nil, err
		}
		if other := taken[n.newURN]; other != nil && (other.forgotten() || n.forgotten()) {
			return nil, fmt.Errorf("%q is forgotten, and another resource is to take its URN; use two files:%s",
				n.newURN, list(other, n))
		} else if other != nil {
			return nil, fmt.Errorf("two resources would collide at %q; give one another name:%s",
				n.newURN, list(other, n))
		}
		taken[n.newURN] = n
	}
	return unmatched, nil
}

// place sets newURN, first for the node's ancestors. below holds the descendants that wait for it.
func (n *node) place(set Set, below []*node) error {
	if n == nil || n.newURN != "" {
		return nil
	}
	if n.placing {
		return fmt.Errorf("these resources would be their own ancestors, which is a cycle; choose another parent:%s",
			list(below[slices.Index(below, n):]...))
	}
	n.placing = true
	if err := n.newParent.place(set, append(below, n)); err != nil {
		return err
	}
	typ := n.urn.Type()
	if n.move != nil && n.move.Type != "" && n.move.Type != string(typ) {
		typ = tokens.Type(n.move.Type)
		if providers.IsProviderType(typ) || providers.IsProviderType(n.urn.Type()) {
			return n.move.locate(fmt.Errorf("%q cannot become a %s: a provider's type is fixed", n.urn, typ))
		}
	}
	// A stored URN need not agree with its parent, and is left as it is unless its ancestry changes.
	above := tokens.Type(strings.TrimSuffix(
		strings.TrimSuffix(string(n.urn.QualifiedType()), string(n.urn.Type())), resource.URNTypeDelimiter))
	if from, to := n.newParent.urns(); n.newParent != n.parent || qualifier(from) != qualifier(to) {
		above = qualifier(to)
	}
	n.newURN = set.rehome(resource.NewURN(n.urn.Stack(), n.urn.Project(), above, typ, cmp.Or(n.name, n.inheritedName())))
	if engineNamed(n.newURN) && !engineNamed(n.urn) {
		return fmt.Errorf("%q cannot become %q: Pulumi would take it for a default provider; choose another name",
			n.urn, n.newURN)
	}
	return nil
}

// inheritedName lets a child that stays with its parent follow a rename, as it does with aliases.
func (n *node) inheritedName() string {
	name := n.urn.Name()
	if n.parent != nil && n.parent == n.newParent && !isRoot(n.parent.urn) {
		if rest, follows := strings.CutPrefix(name, n.parent.urn.Name()); follows {
			return n.parent.newURN.Name() + rest
		}
	}
	return name
}

// rehome applies the set's project and stack, which also make up the root's name.
func (s Set) rehome(urn resource.URN) resource.URN {
	if s.Stack == "" && s.Project == "" {
		return urn
	}
	stack := cmp.Or(tokens.QName(s.Stack), urn.Stack())
	project := cmp.Or(tokens.PackageName(s.Project), urn.Project())
	if isRoot(urn) {
		return resource.DefaultRootStackURN(stack, project)
	}
	return resource.NewURN(stack, project, "", urn.QualifiedType(), urn.Name())
}
