package habits

import (
	"fmt"
	"strings"
)

type shape int

const (
	text shape = iota
	number
	textSet
)

// An attribute has the same name upstream and in Pulumi.
type attribute struct {
	shape                                 shape
	input, computed, replacing, sensitive bool
	validate                              func(string) error
}

func (b backend) attributes() map[string]attribute {
	all := map[string]attribute{
		"name":     {input: true, replacing: b.ID != MutableID},
		"region":   {input: true, computed: true, replacing: true},
		"anchor":   {input: true, replacing: true},
		"owner":    {input: true, replacing: true, validate: b.validateOwner},
		"note":     {input: true},
		"password": {input: true, sensitive: true},
		"size":     {input: true, shape: number},
		"members":  {input: true, shape: textSet},
		"subnets":  {computed: true, shape: textSet},
		"ip":       {computed: true},
	}
	all[b.Endpoint(b.release)] = attribute{computed: true}
	if b.has(AddsURL) {
		all["url"] = attribute{computed: true}
	}
	return all
}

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
