package moves

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// stackParent names the stack's root as a parent, unless a resource has that name.
const stackParent = "stack"

// A parentFinder looks a name up among the declared components, then the original state, then the
// names that moves give.
type parentFinder struct {
	*tree
	declared map[string]Component
	// made holds nil for a component whose own parent is being looked up.
	made    map[string]*node
	renamed map[string][]*node
}

// reparent sets newParent wherever a move asks for one, and adds the components that this needs.
func (t *tree) reparent(components []Component) error {
	f := parentFinder{t, map[string]Component{}, map[string]*node{}, map[string][]*node{}}
	for _, c := range components {
		f.declared[c.Name] = c
	}
	for _, n := range t.nodes {
		if n.name != "" {
			f.renamed[n.name] = append(f.renamed[n.name], n)
		}
	}
	for _, n := range t.nodes {
		if n.parentName == "" {
			continue
		}
		// A component declared as a template, such as `site-$1`, stands for each name that this gives.
		if c, declared := f.declared[n.move.Parent]; declared && f.declared[n.parentName] == (Component{}) {
			c.Name = n.parentName
			f.declared[c.Name] = c
		}
		var err error
		if n.newParent, err = f.parent(n.parentName, n); err != nil {
			return n.move.locate(err)
		}
	}
	return nil
}

// parent returns nil for the root of a state that has none.
func (f parentFinder) parent(name string, child *node) (*node, error) {
	if c, declared := f.declared[name]; declared {
		return f.component(c, child)
	}
	found := f.find(name)
	if len(found) == 0 {
		found = f.renamed[name]
	}
	if len(found) == 2 {
		found = slices.DeleteFunc(slices.Clone(found), func(n *node) bool { return n == child })
	}
	switch {
	case name == string(resource.RootStackType), len(found) == 0 && name == stackParent:
		return f.root, nil
	case len(found) == 0:
		return nil, fmt.Errorf("the parent %q is not in the stack (add a new component with --create-parent TYPE, "+
			"or under `components`)%s",
			name, f.nearest(name))
	case len(found) > 1:
		return nil, fmt.Errorf("the parent %q is ambiguous; give one of these URNs:%s", name, list(found...))
	case !found[0].stored:
		return nil, fmt.Errorf("the parent %q has not finished being created; run `pulumi refresh` first", name)
	}
	return found[0], nil
}

func (f parentFinder) component(c Component, child *node) (*node, error) {
	if n, begun := f.made[c.Name]; begun {
		if n == nil {
			return nil, fmt.Errorf("the parents of the component %q form a cycle; change one under `components`",
				c.Name)
		}
		return n, nil
	}
	f.made[c.Name] = nil
	parent := f.root
	if c.Parent != "" {
		var err error
		if parent, err = f.parent(c.Parent, child); err != nil {
			return nil, err
		}
	}
	above, _ := parent.urns()
	urn := resource.NewURN(child.urn.Stack(), child.urn.Project(), qualifier(above), tokens.Type(c.Type), c.Name)
	n := f.byURN[urn]
	if n == nil || !n.stored {
		n = &node{urn: urn, name: c.Name, parent: parent, newParent: parent, added: true}
		f.nodes = append(f.nodes, n)
	}
	f.made[c.Name] = n
	return n, nil
}

// qualifier is what a parent contributes to its children's URNs.
func qualifier(parent resource.URN) tokens.Type {
	if parent == "" || isRoot(parent) {
		return ""
	}
	return parent.QualifiedType()
}
