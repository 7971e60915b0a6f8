package moves

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/export"
)

// A Plan is what a set does to one state.
type Plan struct {
	// Changes are sorted by their old URN.
	Changes []Change `json:"changes"`
	// Forgotten has the resources that leave state, sorted.
	Forgotten []resource.URN `json:"forgotten,omitempty"`
	// Unmatched describes each entry of a move file that matches nothing.
	Unmatched []string `json:"unmatched,omitempty"`

	set             Set
	state           *export.Export
	stored, pending []apitype.ResourceV3
	tree            *tree
	urns            map[resource.URN]resource.URN
}

// A Change is one resource that moves.
type Change struct {
	// From is empty for a component that is added. It equals To for a move between parents of one type.
	From resource.URN `json:"from,omitempty"`
	To   resource.URN `json:"to"`
	// Parent is set if the resource gets another parent.
	Parent resource.URN `json:"parent,omitempty"`
}

// NewPlan decides every move, and leaves state as it is.
func NewPlan(state *export.Export, set Set) (*Plan, error) {
	stored, err := headers(state.Resources)
	if err != nil {
		return nil, err
	}
	pending, err := headers(state.Pending)
	if err != nil {
		return nil, err
	}
	p, err := decide(stored, pending, set)
	if err != nil {
		return nil, err
	}
	p.state = state
	if err := p.checkForgotten(); err != nil {
		return nil, err
	}
	if set.fromFile && !set.Once && !p.IsEmpty() {
		if err := p.checkSettled(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// decide returns a plan that has no export to apply to.
func decide(stored, pending []apitype.ResourceV3, set Set) (*Plan, error) {
	err := set.Validate()
	if err != nil {
		return nil, err
	}
	p := &Plan{
		set: set, stored: stored, pending: pending, tree: newTree(stored, pending),
		urns: map[resource.URN]resource.URN{},
	}
	if p.Unmatched, err = p.tree.decide(set); err != nil {
		return nil, err
	}
	p.Changes = p.tree.changes()
	for _, c := range p.Changes {
		if c.From != "" && c.From != c.To {
			p.urns[c.From] = c.To
		}
	}
	for _, n := range p.tree.nodes {
		if n.forgotten() {
			p.Forgotten = append(p.Forgotten, n.urn)
		}
	}
	slices.Sort(p.Forgotten)
	return p, nil
}

// Stored returns the resources that the plan was made for, without inputs and outputs.
func (p *Plan) Stored() []apitype.ResourceV3 { return p.stored }

// IsEmpty reports whether the plan leaves state as it is.
func (p *Plan) IsEmpty() bool { return len(p.Changes) == 0 && len(p.Forgotten) == 0 }

// InAnotherPackage returns the new URN of each resource whose new type is not of its provider's package.
func (p *Plan) InAnotherPackage() (urns []resource.URN) {
	for _, n := range p.tree.nodes {
		if n.custom && packageOf(n.urn) != packageOf(n.newURN) {
			urns = append(urns, n.newURN)
		}
	}
	return urns
}

func packageOf(urn resource.URN) string {
	name, _, _ := strings.Cut(string(urn.Type()), ":")
	return name
}

// URNs returns the new URN of every resource whose URN changes, descendants included.
func (p *Plan) URNs() map[resource.URN]resource.URN { return p.urns }

func (t *tree) changes() []Change {
	changes := []Change{}
	for _, n := range t.nodes {
		if !n.changed() || n.forgotten() {
			continue
		}
		c := Change{From: n.urn, To: n.newURN}
		if n.added {
			c.From = ""
		}
		if n.added || n.newParent != n.parent {
			_, c.Parent = n.newParent.urns()
		}
		changes = append(changes, c)
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	return changes
}

func (n *node) changed() bool { return n.added || n.urn != n.newURN || n.newParent != n.parent }

// checkSettled plans the set again on its own result. State keeps no record of moves, so a set is
// safe to repeat only if that second plan is empty.
func (p *Plan) checkSettled() error {
	const fix = "Narrow the entry with `when` (`id` for a swap or a chain, `not` for a pattern, " +
		"`type` for a shared name), " +
		"or apply the file one time with `stateshim mv --once`"
	var stored, pending []apitype.ResourceV3
	for _, n := range p.tree.nodes {
		if n.forgotten() && len(n.ids) == 1 {
			continue
		}
		h := apitype.ResourceV3{URN: n.newURN}
		_, h.Parent = n.newParent.urns()
		entries := &pending
		if n.stored || n.added {
			entries = &stored
		}
		h.Delete = !n.added
		*entries = append(*entries, h)
		for _, h.ID = range n.ids {
			h.Delete = n.live == nil || n.live.ID != h.ID || n.forgotten()
			*entries = append(*entries, h)
		}
	}
	again := newTree(stored, pending)
	if _, err := again.decide(p.set); err != nil {
		return fmt.Errorf("these moves would fail when applied a second time: %w\n%s", err, fix)
	}
	for _, n := range again.nodes {
		if n.forgotten() {
			return n.move.locate(fmt.Errorf("applied a second time, this entry would forget %q.\n%s", n.urn, fix))
		}
		if n.move != nil && n.changed() {
			return n.move.locate(fmt.Errorf("applied a second time, this entry would move %q again, to %q.\n%s",
				n.urn, n.newURN, fix))
		}
	}
	return nil
}
