package moves

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/export"
)

// Forgets reports whether any entry has `forget`.
func (s Set) Forgets() bool {
	return slices.ContainsFunc(s.Moves, func(m Move) bool { return m.Forget })
}

// forgotten reports whether the node's live entry leaves state. Copies that await deletion stay.
func (n *node) forgotten() bool { return n != nil && n.move != nil && n.move.Forget }

func (n *node) cannotForget(format string, args ...any) error {
	return n.move.locate(fmt.Errorf("cannot forget %q: %s", n.urn, fmt.Sprintf(format, args...)))
}

// checkForgotten refuses to forget a resource that is protected, or that the rest of the state needs.
func (p *Plan) checkForgotten() error {
	if len(p.Forgotten) == 0 {
		return nil
	}
	for i, h := range slices.Concat(p.stored, p.pending) {
		n := p.tree.byURN[h.URN]
		switch {
		case !n.forgotten():
		case i >= len(p.stored):
			return n.cannotForget("it has a pending operation; settle that with `pulumi refresh`")
		case h.Delete && h.Custom && h.ID == n.live.ID:
			return n.cannotForget("an older copy with the same ID awaits deletion, which would delete the object; " +
				"finish that replacement first")
		case !h.Delete && h.Protect:
			return n.cannotForget("it is protected; run `pulumi state unprotect` first")
		case !h.Delete:
			continue
		}
		if err := p.checkStaying(n, h); err != nil {
			return err
		}
	}
	for _, n := range p.tree.nodes {
		if n.added && n.newParent.forgotten() {
			return n.newParent.cannotForget("it is to be the parent of %q; choose another parent", n.urn)
		}
	}
	for _, urn := range p.state.SnippetReferences() {
		if n := p.tree.byURN[urn]; n.forgotten() {
			return n.cannotForget("a snippet refers to it; change that first")
		}
	}
	return nil
}

// checkStaying refuses to forget the parent, the provider or the owner of an entry that stays.
func (p *Plan) checkStaying(n *node, h apitype.ResourceV3) error {
	parent := n.newParent
	if parent == n.parent { // an older copy may have a parent of its own
		parent = p.tree.byURN[h.Parent]
	}
	if parent.forgotten() {
		return parent.cannotForget("its child %q stays; give that another parent, or forget it too", h.URN)
	}
	if owner := p.tree.byURN[h.ViewOf]; owner.forgotten() {
		return owner.cannotForget("its view %q stays; forget that too", h.URN)
	}
	if ref, err := providers.ParseReference(h.Provider); err == nil {
		if provider := p.tree.byURN[ref.URN()]; provider.forgotten() && provider.live.ID == ref.ID() {
			return provider.cannotForget("it is the provider of %q, which stays", h.URN)
		}
	}
	return nil
}

// forget removes the forgotten entries and the dependencies on them, from a state that is relinked and still in
// its original order.
func (p *Plan) forget() error {
	if len(p.Forgotten) == 0 {
		return nil
	}
	// A dependency stays only if an older copy, earlier in the state, can take it.
	gone := map[resource.URN]bool{}
	for _, urn := range p.Forgotten {
		gone[p.follow(urn)] = true
	}
	isGone := func(urn resource.URN) bool { return gone[urn] }
	wasGone := func(urn resource.URN) bool { return gone[p.follow(urn)] }

	var staying []*export.Resource
	before := slices.Concat(p.stored, p.pending)
	for i, r := range slices.Concat(p.state.Resources, p.state.Pending) {
		h := before[i]
		if p.tree.byURN[h.URN].forgotten() && !h.Delete {
			continue
		}
		if slices.ContainsFunc(DependenciesOf(h), wasGone) {
			if err := r.Unlink(isGone); err != nil {
				return fmt.Errorf("resource %q: %w", h.URN, err)
			}
		}
		delete(gone, r.URN())
		if i < len(p.stored) {
			staying = append(staying, r)
		}
	}
	p.state.Resources = staying
	return nil
}

// DependenciesOf lists what a resource comes after, other than its parent, provider and owner.
func DependenciesOf(r apitype.ResourceV3) []resource.URN {
	lists := slices.Collect(maps.Values(r.PropertyDependencies))
	return slices.Concat(append(lists, r.Dependencies, r.ReplaceWith, []resource.URN{r.DeletedWith})...)
}

// A Forgotten is a resource that a plan takes out of state.
type Forgotten struct {
	// URN is the stored one. Inherited is the one that a program would have, after the moves of its ancestors.
	URN, Inherited resource.URN
	// Where is the file and line that forgets it.
	Where string
}

// ForgottenResources is [Plan.Forgotten] with more detail.
func (p *Plan) ForgottenResources() (all []Forgotten) {
	for _, urn := range p.Forgotten {
		n := p.tree.byURN[urn]
		all = append(all, Forgotten{URN: urn, Inherited: n.newURN, Where: n.move.where})
	}
	return all
}
