package derive

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// Subtract removes the findings that a rule set covers or accepts, and returns a note for each
// acceptance that matches none. It fails on rules that do not fit the new schema.
func (c *Comparison) Subtract(set migrate.Set) (notes []string, err error) {
	rules, err := ruleset.New(set)
	if err != nil {
		return nil, err
	}
	if err := pschema.Check(c.new, rules); err != nil {
		return nil, err
	}
	c.Since = cmp.Or(c.Since, set.Since)
	accepted := map[[2]string]bool{} // whether each was needed
	for _, a := range set.Accepted {
		accepted[[2]string{a.Type, a.Path}] = false
	}
	c.Findings = slices.DeleteFunc(c.Findings, func(f Finding) bool {
		for _, key := range [][2]string{{f.Type, f.Path}, {f.Formerly, ""}} {
			if _, found := accepted[key]; found {
				accepted[key] = true
				return true
			}
		}
		return c.covers(rules, f)
	})
	for _, a := range set.Accepted {
		if !accepted[[2]string{a.Type, a.Path}] {
			entry := strings.TrimSpace(a.Type + " " + a.Path)
			notes = append(notes, fmt.Sprintf("`accept` has %s, which is no change between these schemas", entry))
		}
	}
	return notes, nil
}

func (c *Comparison) covers(rules *ruleset.Index, f Finding) bool {
	if f.Path == "" {
		old := tokens.Type(cmp.Or(f.Formerly, f.Type))
		return rules.Lookup(old).Type != old
	}
	chain := rules.Lookup(tokens.Type(f.Type)).Rules
	if f.Type == Config {
		chain = rules.Config
	}
	switch f.change.kind {
	case madeRequired, madeReplacing, secrecy:
		return false // no rule answers these
	default:
	}
	for _, side := range f.sides {
		// Only the program can give a new input, so there an output's rule is all that can be asked for.
		if f.change.kind == required && side == rule.Inputs && len(f.sides) > 1 {
			continue
		}
		if !c.coversSide(chain, f, side) {
			return false
		}
	}
	return true
}

// coversSide tries the rules on the smallest old state that has the property. Where shape cannot tell,
// a rule that writes there, or reads the resource because of it, counts.
func (c *Comparison) coversSide(chain rule.Chain, f Finding, side rule.Side) bool {
	at := f.change.at
	for i, r := range chain {
		asks := slices.ContainsFunc(r.When, func(w rule.Condition) bool {
			return w.Path != nil && (rule.Overlap(w.Path, at) || rule.Overlap(w.Path, f.change.was))
		})
		if r.Kind == rule.Refresh && asks {
			return true
		}
		target, writes := chain.Target(i)
		if writes && (r.Only == "" || r.Only == side) && f.change.settledBy(r.Kind, target, side) {
			return true
		}
	}
	sample, exists := sampleAt(c.old, sideOf(c.old, f.storedAs[0], side).properties, f.change.was)
	if !exists {
		return false
	}
	// The sample has nothing for other conditions to look at.
	tried := slices.Clone(chain)
	for i, r := range tried {
		tried[i].When = slices.DeleteFunc(slices.Clone(r.When), func(w rule.Condition) bool {
			return w.Test != rule.Is || !rule.Overlap(w.Path, r.Path)
		})
		if r.Kind == rule.Default || r.Kind == rule.SchemaVersion || r.Kind == rule.Set && !rule.Overlap(r.Path, at) {
			tried[i] = rule.Rule{Kind: rule.Refresh}
		}
	}
	result, err := tried.Apply(side, sample, rule.Context{})
	if err != nil || len(result.Changes) == 0 {
		return false
	}
	if pschema.FirstMisfit(c.new, sideOf(c.new, f.Type, side).properties, result.Properties, true) != nil {
		return false
	}
	switch migrated := resource.NewProperty(result.Properties); {
	case f.change.kind == renamed && f.change.sameName:
		return holds(migrated, f.change.to) // losing the value would fit too
	case f.change.kind == respelled, f.change.kind == opaque && f.change.have == "":
		return !holds(migrated, at) // the sample fits whatever the rules do
	}
	return true
}

// settledBy reports whether a rule that writes to target answers a change that no sample's shape shows.
func (c change) settledBy(kind rule.Kind, target rule.Path, side rule.Side) bool {
	mapsValues := kind == rule.Set || kind == rule.Rewrite
	switch {
	case !rule.Within(target, c.at):
		return false
	case c.kind == required:
		return kind != rule.Default || side == rule.Outputs
	case c.kind == respelled:
		return mapsValues || kind == rule.Enum
	case c.kind == opaque && c.have == "":
		return mapsValues || len(target) > len(c.at)
	}
	return c.kind == defaulted || c.kind == newReplacing
}

// holds reports whether there is a value at a path, whose wildcards stand for any element.
func holds(v resource.PropertyValue, path rule.Path) bool {
	inRest := func(item resource.PropertyValue) bool { return holds(item, path[1:]) }
	switch {
	case len(path) == 0:
		return !value.IsNull(v)
	case v.IsArray():
		return slices.ContainsFunc(v.ArrayValue(), inRest)
	case !v.IsObject():
		return false
	case path[0] == rule.Wildcard:
		return slices.ContainsFunc(slices.Collect(maps.Values(v.ObjectValue())), inRest)
	}
	return inRest(v.ObjectValue()[rule.Root(path)])
}

func sampleAt(
	spec *schema.PackageSpec, properties map[string]schema.PropertySpec, path rule.Path,
) (resource.PropertyMap, bool) {
	key := rule.Root(path)
	property, exists := properties[string(key)]
	if !exists {
		return nil, false
	}
	v, exists := sampleOf(spec, property.TypeSpec, path[1:])
	return resource.PropertyMap{key: v}, exists
}

// sampleOf makes a value that has the rest of a path. Its scalars convert to any other type.
func sampleOf(spec *schema.PackageSpec, t schema.TypeSpec, rest rule.Path) (resource.PropertyValue, bool) {
	_, named, isNamed := pschema.Referenced(spec, t)
	switch typeName := pschema.TypeOf(spec, t); {
	case typeName == "list" && t.Items != nil:
		item, exists := sampleOf(spec, *t.Items, rest[min(1, len(rest)):])
		return resource.NewProperty([]resource.PropertyValue{item}), exists
	case typeName == "object" && len(rest) == 0:
		return resource.NewProperty(resource.PropertyMap{}), true
	case typeName == "object" && isNamed:
		fields, exists := sampleAt(spec, named.Properties, rest)
		return resource.NewProperty(fields), exists
	case t.AdditionalProperties != nil && len(rest) > 0:
		item, exists := sampleOf(spec, *t.AdditionalProperties, rest[1:])
		return resource.NewProperty(resource.PropertyMap{"key": item}), exists
	case typeName == "number":
		return resource.NewProperty(1.0), len(rest) == 0
	case typeName == "bool":
		return resource.NewProperty(true), len(rest) == 0
	}
	return resource.NewProperty("1"), len(rest) == 0
}
