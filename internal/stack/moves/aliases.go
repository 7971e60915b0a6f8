package moves

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// An Alias is the option that a program gives one resource in place of a move.
type Alias struct {
	// URN is the resource's new URN.
	URN  resource.URN `json:"urn"`
	Code string       `json:"code"`
	// OneStack is set if the code holds the stack's name, and so fits no other.
	OneStack bool `json:"oneStack,omitempty"`
}

// Aliases returns the options with the plan's effect, leaving out those that children inherit.
func (p *Plan) Aliases(l Language) ([]Alias, error) {
	if len(p.Forgotten) > 0 {
		return nil, fmt.Errorf("no alias can forget %q, so it would be deleted; apply that entry to the state instead",
			p.Forgotten[0])
	}
	aliases := []Alias{}
	for _, n := range p.tree.nodes {
		if n.added || n.urn == n.newURN || engineNamed(n.urn) {
			continue
		}
		if p.tree.byURN[n.newURN] != nil {
			return nil, fmt.Errorf("no alias can move %q to %q, because another resource has that URN now; "+
				"move them in state instead", n.urn, n.newURN)
		}
		if n.inheritedAlias() != n.urn {
			aliases = append(aliases, n.alias(l))
		}
	}
	return aliases, nil
}

// inheritedAlias is the old URN that the engine infers from the parent's alias.
func (n *node) inheritedAlias() resource.URN {
	from, to := n.newParent.urns()
	if from == to || isRoot(to) || n.newParent.added {
		return ""
	}
	name := n.newURN.Name()
	if rest, follows := strings.CutPrefix(name, to.Name()); follows {
		name = from.Name() + rest
	}
	return resource.NewURN(n.newURN.Stack(), n.newURN.Project(), from.QualifiedType(), n.newURN.Type(), name)
}

// alias names only the parts that differ where it can, since that holds in every stack.
func (n *node) alias(l Language) Alias {
	from, to := n.urn, n.newURN
	var parts []string
	add := func(format, text string) { parts = append(parts, fmt.Sprintf(format, l.literal(text))) }
	if from.Name() != to.Name() {
		add(l.name, from.Name())
	}
	// An old parent can be named only by its URN. An alias with no parent and the whole chain of types says the same.
	_, parent := n.newParent.urns()
	withParent := resource.NewURN(to.Stack(), to.Project(), qualifier(parent), from.Type(), from.Name())
	typ := from.Type()
	if from != withParent {
		typ = from.QualifiedType()
	}
	if typ != to.Type() {
		add(l.typ, string(typ))
	}
	if from.Project() != to.Project() {
		add(l.project, string(from.Project()))
	}
	detached := from != withParent && qualifier(parent) != ""
	switch {
	case from.Stack() != to.Stack(), detached && l.noParent == "" && len(parts) > 0:
		return Alias{URN: to, Code: fmt.Sprintf(l.urn, l.literal(string(from))), OneStack: true}
	case detached && l.noParent == "":
		return Alias{URN: to, Code: l.onlyNoParent}
	case detached:
		parts = append(parts, l.noParent)
	}
	return Alias{URN: to, Code: fmt.Sprintf(l.parts, strings.Join(parts, l.separator))}
}
