package upgrade

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// An allowance is the resources that --allow leaves to `pulumi up`.
type allowance struct {
	urns map[resource.URN]bool
	// names also match a resource that the program gives another type or parent.
	names map[string]bool
}

func (a allowance) has(urn resource.URN) bool { return a.urns[urn] || a.names[urn.Name()] }

func (u *upgrade) resolveAllowed(stored []apitype.ResourceV3) (allowance, error) {
	a := allowance{map[resource.URN]bool{}, map[string]bool{}}
	for _, name := range u.allow {
		var found []string
		for _, r := range stored {
			if (string(r.URN) == name || r.URN.Name() == name) && !slices.Contains(found, string(r.URN)) {
				found = append(found, string(r.URN))
			}
		}
		switch {
		case len(found) > 1:
			return a, fmt.Errorf("--allow %q is ambiguous; give one of these URNs: %s", name, listed(found))
		case len(found) == 0 && !resource.URN(name).IsValid():
			u.report.note(Finding{What: fmt.Sprintf("--allow %q matches no resource", name)})
		case resource.URN(name).IsValid():
			a.urns[resource.URN(name)] = true
		default:
			a.names[name] = true
		}
	}
	return a, nil
}
