package moves

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// A MissedMove is a resource that an entry may be meant for, and that no entry moves. Either the entry's URN names
// another stack, or an update has moved an ancestor and ended before this resource. State cannot tell the second from
// a file that has been applied in full, but the program can.
type MissedMove struct {
	// Where is the entry's file and line, and URN the resource as stored.
	Where string
	URN   resource.URN
	// Stack is the other stack that the entry names, or else Ancestor the resource that it may have moved.
	Stack    tokens.QName
	Ancestor resource.URN

	// name and types are what the resource may be meant to get. An empty name stands for any.
	name  string
	types []tokens.Type
}

// MayBecome reports whether a new resource of the program could be this one.
func (m MissedMove) MayBecome(urn resource.URN) bool {
	return (m.name == "" || m.name == urn.Name()) && slices.Contains(m.types, urn.Type())
}

// MissedMoves lists the resources that must not be deleted unseen.
func (p *Plan) MissedMoves() []MissedMove {
	return slices.Concat(p.leftBehind(), p.forOtherStacks())
}

func (p *Plan) forOtherStacks() (missed []MissedMove) {
	if len(p.tree.nodes) == 0 {
		return nil
	}
	stack := p.tree.nodes[0].urn.Stack()
	for _, m := range p.set.Moves {
		from := resource.URN(m.From)
		if m.Regex || !from.IsValid() || from.Stack() == stack {
			continue
		}
		n := p.tree.byURN[resource.NewURN(stack, from.Project(), "", from.QualifiedType(), from.Name())]
		if n != nil && n.move == nil {
			missed = append(missed, MissedMove{
				Where: m.where, URN: n.urn, Stack: from.Stack(),
				name: cmp.Or(m.To, from.Name()), types: []tokens.Type{cmp.Or(tokens.Type(m.Type), from.Type())},
			})
		}
	}
	return missed
}

func (p *Plan) leftBehind() (missed []MissedMove) {
	var newTypes []tokens.Type
	for _, m := range p.set.Moves {
		newTypes = append(newTypes, tokens.Type(m.Type))
	}
	below := map[*node]MissedMove{}
	for _, n := range p.tree.nodes { // a parent comes before its children
		if n.added || n.move != nil || engineNamed(n.urn) {
			continue
		}
		if miss, isBelow := below[n.parent]; isBelow {
			below[n] = miss
			miss.URN = n.urn
			miss.types = append(slices.Clip(newTypes), n.urn.Type())
			missed = append(missed, miss)
		} else if i := slices.IndexFunc(p.set.Moves, func(m Move) bool { return m.mayHaveMade(n.urn) }); i >= 0 {
			below[n] = MissedMove{Where: p.set.Moves[i].where, Ancestor: n.urn}
		}
	}
	return missed
}

// mayHaveMade is false if the entry cannot have given a resource its name and type.
func (m Move) mayHaveMade(urn resource.URN) bool {
	if typ := cmp.Or(m.Type, m.When.Type); m.To == "" && m.Type == "" || typ != "" && typ != string(urn.Type()) {
		return false
	}
	if at := strings.IndexAny(m.To, "${"); at >= 0 {
		return strings.HasPrefix(urn.Name(), m.To[:at])
	}
	return m.To == "" || m.To == urn.Name()
}
