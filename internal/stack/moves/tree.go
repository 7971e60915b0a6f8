package moves

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/export"
)

// A node is all the entries of a state that share a URN: a resource, its predecessors that await
// deletion, and its pending operations.
type node struct {
	urn    resource.URN
	parent *node
	ids    []resource.ID
	// live is the stored entry that does not await deletion, if there is one.
	live *apitype.ResourceV3
	// stored is false for a resource that only a pending operation knows.
	stored, custom bool
	// added marks a component that the plan creates.
	added bool

	// move is the entry that matched the node. name and parentName are what it asks for.
	move             *Move
	name, parentName string

	newParent *node
	newURN    resource.URN
	placing   bool
}

var defaultProviderName = regexp.MustCompile(`^default(_|$)`)

// engineNamed reports the stack's root and default providers, whose names no program chooses.
func engineNamed(urn resource.URN) bool {
	return isRoot(urn) || providers.IsDefaultProvider(urn) && defaultProviderName.MatchString(urn.Name())
}

func isRoot(urn resource.URN) bool { return urn.QualifiedType() == resource.RootStackType }

// A tree indexes a state, and holds what is decided for each resource.
type tree struct {
	nodes  []*node
	root   *node
	byURN  map[resource.URN]*node
	byName map[string][]*node
}

func headers(resources []*export.Resource) ([]apitype.ResourceV3, error) {
	all := make([]apitype.ResourceV3, len(resources))
	for i, r := range resources {
		var err error
		if all[i], err = r.Header(); err != nil {
			return nil, err
		}
		if !all[i].URN.IsValid() || all[i].Parent != "" && !all[i].Parent.IsValid() {
			return nil, fmt.Errorf("resource %q has a malformed URN or parent; export the stack again", r.URN())
		}
	}
	return all, nil
}

func newTree(stored, pending []apitype.ResourceV3) *tree {
	t := &tree{byURN: map[resource.URN]*node{}, byName: map[string][]*node{}}
	parents := map[*node]resource.URN{}
	for i, h := range slices.Concat(stored, pending) {
		n := t.byURN[h.URN]
		if n == nil {
			n = &node{urn: h.URN, stored: i < len(stored), custom: h.Custom}
			t.nodes, t.byURN[h.URN] = append(t.nodes, n), n
			t.byName[h.URN.Name()] = append(t.byName[h.URN.Name()], n)
			parents[n] = h.Parent
		} else if i < len(stored) && !h.Delete {
			parents[n] = h.Parent
		}
		if i < len(stored) && !h.Delete {
			n.live = &stored[i]
		}
		n.ids = append(n.ids, h.ID)
		if t.root == nil && isRoot(h.URN) {
			t.root = n
		}
	}
	for n, parent := range parents {
		n.parent = t.byURN[parent]
		n.newParent = n.parent
	}
	return t
}

// find looks up a URN or a logical name. The result is the tree's own.
func (t *tree) find(name string) []*node {
	if n := t.byURN[resource.URN(name)]; n != nil {
		return []*node{n}
	}
	return t.byName[name]
}

// urns returns the node's old and new URN. A nil node, which is no parent, has neither.
func (n *node) urns() (from, to resource.URN) {
	if n == nil {
		return "", ""
	}
	return n.urn, n.newURN
}

// list gives the nodes' URNs, one a line, for a message.
func list(nodes ...*node) string {
	const most = 20
	var b strings.Builder
	for _, n := range nodes[:min(len(nodes), most)] {
		fmt.Fprintf(&b, "\n  %q", n.urn)
	}
	if len(nodes) > most {
		fmt.Fprintf(&b, "\n  and %d more", len(nodes)-most)
	}
	return b.String()
}
