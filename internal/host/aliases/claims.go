package aliases

import (
	"cmp"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// claims finds the stored resource that the engine will match with each registration. It follows the engine's rules
// for aliases, those that a child inherits included.
type claims struct {
	stored map[resource.URN]bool

	mu sync.Mutex
	// aliased leads from each registration that an alias has matched to its stored URN.
	aliased map[resource.URN]resource.URN
}

func newClaims(stored []apitype.ResourceV3) *claims {
	c := &claims{stored: map[resource.URN]bool{}, aliased: map[resource.URN]resource.URN{}}
	for _, r := range stored {
		c.stored[r.URN] = c.stored[r.URN] || !r.Delete
	}
	return c
}

// of returns nothing for a resource that is new.
func (c *claims) of(urn, parent resource.URN, aliases []*pulumirpc.Alias) resource.URN {
	if c.stored[urn] {
		return urn
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var candidates []resource.URN
	for _, alias := range aliases {
		candidates = append(candidates, c.collapse(alias, urn, parent))
	}
	if was, moved := c.aliased[parent]; moved {
		for _, own := range append([]resource.URN{urn}, candidates...) {
			if !own.IsValid() {
				continue // the engine refuses it
			}
			name := own.Name()
			if rest, follows := strings.CutPrefix(name, parent.Name()); follows {
				name = was.Name() + rest
			}
			candidates = append(candidates, childURN(urn.Stack(), urn.Project(), was, own.Type(), name))
		}
	}
	for _, old := range candidates {
		if c.stored[old] {
			c.aliased[urn] = old
			return old
		}
	}
	return ""
}

// collapse fills in what an alias leaves out.
func (c *claims) collapse(alias *pulumirpc.Alias, urn, parent resource.URN) resource.URN {
	spec := alias.GetSpec()
	if spec == nil {
		return resource.URN(alias.GetUrn())
	}
	if named := resource.URN(spec.GetParentUrn()); named != "" {
		parent = cmp.Or(c.aliased[named], named)
	} else if spec.GetNoParent() {
		parent = ""
	}
	return childURN(cmp.Or(tokens.QName(spec.GetStack()), urn.Stack()),
		cmp.Or(tokens.PackageName(spec.GetProject()), urn.Project()), parent,
		cmp.Or(tokens.Type(spec.GetType()), urn.Type()), cmp.Or(spec.GetName(), urn.Name()))
}

func childURN(
	stack tokens.QName, project tokens.PackageName, parent resource.URN, typ tokens.Type, name string,
) resource.URN {
	var above tokens.Type
	if parent.IsValid() && parent.QualifiedType() != resource.RootStackType {
		above = parent.QualifiedType()
	}
	return resource.NewURN(stack, project, above, typ, name)
}
