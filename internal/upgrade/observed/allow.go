package observed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// An Allowance is the resources that --allow leaves to `pulumi up`. The zero value has none.
type Allowance struct {
	urns map[resource.URN]bool
	// names also match a resource that the program gives another type or parent.
	names map[string]bool
	// Unmatched has the names that no stored resource has. A new one may.
	Unmatched []string
}

// Has reports whether a resource is allowed.
func (a Allowance) Has(urn resource.URN) bool { return a.urns[urn] || a.names[urn.Name()] }

// Allow resolves URNs and logical names. A name must not fit several resources.
func Allow(names []string, stored []Entry) (Allowance, error) {
	a := Allowance{urns: map[resource.URN]bool{}, names: map[string]bool{}}
	for _, name := range names {
		var found []string
		for _, r := range stored {
			if r.URN.Name() == name && !slices.Contains(found, string(r.URN)) {
				found = append(found, string(r.URN))
			}
		}
		switch {
		case resource.URN(name).IsValid():
			a.urns[resource.URN(name)] = true
		case len(found) > 1:
			return a, fmt.Errorf("--allow %q is ambiguous; give one of these URNs: %s", name, strings.Join(found, ", "))
		case len(found) == 0:
			a.Unmatched = append(a.Unmatched, name)
			a.names[name] = true
		default:
			a.names[name] = true
		}
	}
	return a, nil
}
