package habits

import (
	"fmt"
	"strings"

	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// attributes have the same names upstream and in Pulumi.
func (b backend) attributes() adapter.Attributes {
	all := adapter.Attributes{
		"name":     {ForceNew: b.ID != MutableID},
		"region":   {Computed: true, Overridable: true, ForceNew: true, Stable: true},
		"anchor":   {ForceNew: true},
		"owner":    {ForceNew: true, Validate: b.validateOwner, BlamesResource: true},
		"note":     {},
		"password": {Sensitive: true},
		"size":     {Kind: adapter.Decimal},
		"members":  {Kind: adapter.Set},
		"subnets":  {Kind: adapter.Set, Computed: true},
		"ip":       {Computed: true},
	}
	all[b.Endpoint(b.release)] = adapter.Attribute{Computed: true}
	if b.has(AddsURL) {
		all["url"] = adapter.Attribute{Computed: true}
	}
	return all
}

func isInput(a adapter.Attribute) bool { return !a.Computed || a.Overridable }

// Sets lists the attributes whose order means nothing to the provider.
func Sets() []string { return []string{"members", "subnets"} }

// Endpoint is the name that the output endpoint has in a release.
func (t Type) Endpoint(release Release) string {
	if t.Change == RenamesEndpoint && release == New {
		return "address"
	}
	return "endpoint"
}

// URL is the value of the output that [AddsURL] adds.
func URL(region string) string { return "https://" + region + ".test" }

const idPrefix = "/things/"

func (b backend) validateOwner(id string) error {
	if b.release == New && !strings.HasPrefix(id, idPrefix) {
		return fmt.Errorf("the owner %q does not start with %s", id, idPrefix)
	}
	return nil
}
