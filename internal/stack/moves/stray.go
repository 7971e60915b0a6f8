package moves

import (
	"cmp"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// A Stray is an entry that would match a resource of this state, except that its URN names another stack, or that
// the resource's parent has moved. Neither it nor any other entry moves that resource.
type Stray struct {
	// Where is the entry's file and line, and Stack the other stack, if it names one.
	Where string
	Stack tokens.QName
	// URN is the resource's, as stored.
	URN resource.URN
	// Name and Type are what the entry would have given it.
	Name string
	Type tokens.Type
}

// Strays returns the entries that were written for another stack, and miss a resource of this one.
func (p *Plan) Strays() []Stray {
	if len(p.tree.nodes) == 0 {
		return nil
	}
	stack := p.tree.nodes[0].urn.Stack()
	var strays []Stray
	for _, m := range p.set.Moves {
		from := resource.URN(m.From)
		if m.Regex || !from.IsValid() || from.Stack() == stack {
			continue
		}
		n := p.tree.byURN[resource.NewURN(stack, from.Project(), "", from.QualifiedType(), from.Name())]
		if n != nil && n.move == nil {
			strays = append(strays, Stray{
				Where: m.where, Stack: from.Stack(), URN: n.urn,
				Name: cmp.Or(m.To, from.Name()), Type: cmp.Or(tokens.Type(m.Type), from.Type()),
			})
		}
	}
	return strays
}
