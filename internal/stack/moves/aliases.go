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
}

// Aliases returns the options with the plan's effect, leaving out those that children inherit.
func (p *Plan) Aliases(l Language) ([]Alias, error) {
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
			aliases = append(aliases, Alias{n.newURN, n.alias(l)})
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
func (n *node) alias(l Language) string {
	from, to := n.urn, n.newURN
	_, parent := n.newParent.urns()
	withParent := resource.NewURN(to.Stack(), to.Project(), qualifier(parent), from.Type(), from.Name())
	withNoParent := resource.NewURN(to.Stack(), to.Project(), "", from.Type(), from.Name())
	if l.parts == "" || from != withParent && (from != withNoParent || l.noParent == "") {
		return fmt.Sprintf(l.urn, l.literal(string(from)))
	}
	var parts []string
	if from.Name() != to.Name() {
		parts = append(parts, fmt.Sprintf(l.name, l.literal(from.Name())))
	}
	if from.Type() != to.Type() {
		parts = append(parts, fmt.Sprintf(l.typ, l.literal(string(from.Type()))))
	}
	if from != withParent {
		parts = append(parts, l.noParent)
	}
	return fmt.Sprintf(l.parts, strings.Join(parts, l.separator))
}
