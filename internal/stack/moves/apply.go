package moves

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/snapshot"

	"github.com/stateshim/stateshim/internal/stack/export"
)

// Apply rewrites the export that the plan was made for, and checks the result as Pulumi does. It
// returns the number of encrypted values, in which references cannot follow. Call it once, and after
// an error discard the export.
func (p *Plan) Apply() (encrypted int, err error) {
	if p.IsEmpty() {
		return 0, nil
	}
	if err := verify(p.stored); err != nil {
		return 0, fmt.Errorf("the state is already invalid: %w; run `pulumi state repair` first", err)
	}
	if err := p.checkAliases(); err != nil {
		return 0, err
	}
	encrypted = p.state.Relink(p.follow)
	before := slices.Concat(p.stored, p.pending)
	for i, r := range slices.Concat(p.state.Resources, p.state.Pending) {
		if n := p.tree.byURN[before[i].URN]; n.newParent != n.parent {
			_, parent := n.newParent.urns()
			r.SetParent(parent)
		}
	}
	if err := p.forget(); err != nil {
		return 0, err
	}
	if err := p.addComponents(); err != nil {
		return 0, err
	}
	return encrypted, Settle(p.state)
}

// follow moves a URN that names no resource, such as an alias, only with its project or stack.
func (p *Plan) follow(urn resource.URN) resource.URN {
	if n := p.tree.byURN[urn]; n != nil {
		return n.newURN
	}
	if own := p.tree.nodes[0].urn; urn.IsValid() && urn.Stack() == own.Stack() && urn.Project() == own.Project() {
		return p.set.rehome(urn)
	}
	return urn
}

// checkAliases refuses a URN that another resource has as an alias: the engine would redirect
// references from the one to the other.
func (p *Plan) checkAliases() error {
	owners := map[resource.URN]*node{}
	for _, h := range p.stored {
		for _, alias := range h.Aliases {
			if p.tree.byURN[alias] == nil {
				owners[p.follow(alias)] = p.tree.byURN[h.URN]
			}
		}
	}
	for _, n := range p.tree.nodes {
		if owner := owners[n.newURN]; owner != nil && owner != n {
			return fmt.Errorf("%q would collide with an alias of %q; remove that alias and run `pulumi up` first",
				n.newURN, owner.urn)
		}
	}
	return nil
}

func (p *Plan) addComponents() error {
	for _, c := range p.Changes {
		if c.From != "" {
			continue
		}
		if len(p.stored) == 0 {
			return fmt.Errorf("cannot add %q to a stack with only pending operations; run `pulumi refresh` first", c.To)
		}
		component, err := export.NewResource(apitype.ResourceV3{URN: c.To, Type: c.To.Type(), Parent: c.Parent})
		if err != nil {
			return err
		}
		p.state.Resources = append(p.state.Resources, component)
	}
	return nil
}

func verify(resources []apitype.ResourceV3) error {
	return snapshot.VerifyIntegrity(&apitype.DeploymentV3{Resources: resources})
}
