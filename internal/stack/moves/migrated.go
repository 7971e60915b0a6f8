package moves

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// An upgrade renames and reshapes inputs, and no provider is told of a resource that is to be deleted. So its stored
// inputs cannot be migrated for the pairing. What a migration keeps is their values, under whatever names.

// mostCompared limits the pairs whose values are compared, since each delete is held against each create.
const mostCompared = 250_000

// valuesOf lists the scalars that a program gave, as text and sorted. It also counts those that are unknown.
func valuesOf(inputs map[string]any) (values []string, unknown int) {
	var add func(v resource.PropertyValue)
	add = func(v resource.PropertyValue) {
		switch {
		case v.V == plugin.UnknownStringValue:
			unknown++
		case v.IsArray():
			for _, item := range v.ArrayValue() {
				add(item)
			}
		case v.IsObject():
			defaults, _ := v.ObjectValue()[bridgestate.DefaultsKey].V.([]resource.PropertyValue)
			for key, field := range v.ObjectValue() {
				if !strings.HasPrefix(string(key), "__") && !slices.Contains(defaults, resource.NewProperty(string(key))) {
					add(field)
				}
			}
		case !value.IsBlank(v):
			values = append(values, fmt.Sprint(v.V))
		}
	}
	given := resource.NewPropertyMapFromMap(inputs)
	if given.HasValue("apiVersion") { // these only repeat the type, whose API version may change
		delete(given, "apiVersion")
		delete(given, "kind")
	}
	add(resource.NewProperty(given))
	slices.Sort(values)
	return values, unknown
}

// keepsValues reports whether a create has the values of a delete and no other. An ID may have gained a prefix, and one
// that comes from another new resource is unknown.
func keepsValues(d, c *side) bool {
	left := slices.Clone(d.values)
	for _, text := range c.values {
		i := slices.Index(left, text)
		if i < 0 {
			i = slices.IndexFunc(left, func(old string) bool { return strings.HasSuffix(text, "/"+old) })
		}
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return len(c.values) > 0 && (len(left) == 0 || c.unknownValues > 0 && len(left) <= c.unknownValues)
}

// pairByValues pairs resources that have only each other. It reports whether it found a pair.
func (p *pairing) pairByValues() (found bool) {
	isFree := func(s *side) bool { return s.twin == nil && s.Custom && !providers.IsProviderType(s.Type) }
	deletes := slices.DeleteFunc(slices.Clone(p.deletes), func(s *side) bool { return !isFree(s) })
	creates := slices.DeleteFunc(slices.Clone(p.creates), func(s *side) bool { return !isFree(s) })
	if len(deletes)*len(creates) > mostCompared {
		return false
	}
	var groups []*group
	for _, c := range creates {
		g := &group{creates: []*side{c}}
		for _, d := range deletes {
			isLike := d.Type == c.Type || packageOf(d.URN) == packageOf(c.URN) && isRetyped(d, c)
			if isLike && p.provider(d) == p.provider(c) && keepsValues(d, c) {
				g.deletes = append(g.deletes, d)
			}
		}
		if len(g.deletes) > 0 {
			groups = append(groups, g)
		}
	}
	return join(groups, func(_, _ *side) bool { return true })
}
