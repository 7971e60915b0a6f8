package finding

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/schema/compare"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// An Acceptance is what an entry of a rule file's `accept` names.
type Acceptance struct{ Type, Path string }

// Subtract removes the findings that a rule set covers or accepts, and returns the acceptances that match none. It
// fails on rules that do not fit the new schema.
func (s *Set) Subtract(set migrate.Set) (unused []Acceptance, err error) {
	rules, err := ruleset.New(set)
	if err != nil {
		return nil, err
	}
	if err := pschema.Check(s.new, rules); err != nil {
		return nil, err
	}

	needed := map[Acceptance]bool{}
	for _, a := range set.Accepted {
		needed[Acceptance{a.Type, a.Path}] = false
	}
	s.Findings = slices.DeleteFunc(s.Findings, func(f Finding) bool {
		for _, key := range []Acceptance{{f.Type, f.Path()}, {Type: f.Formerly}} {
			if _, accepted := needed[key]; accepted {
				needed[key] = true
				return true
			}
		}
		return s.covers(rules, f)
	})

	for _, a := range set.Accepted {
		if key := (Acceptance{a.Type, a.Path}); !needed[key] {
			unused = append(unused, key)
		}
	}
	return unused, nil
}

func (s *Set) covers(rules *ruleset.Index, f Finding) bool {
	if f.Subject != Property {
		old := tokens.Type(cmp.Or(f.Formerly, f.Type))
		return rules.Lookup(old).Type != old
	}
	chain := rules.Lookup(tokens.Type(f.Type)).Rules
	if f.Type == Config {
		chain = rules.Config
	}
	if isSecrecy(f.Change) || isOneOf(f.Change, compare.MadeRequired, compare.MadeReplacing) {
		return false // no rule answers these
	}
	for _, side := range f.Sides {
		// Only the program can give a new input, so there an output's rule is all that can be asked for.
		if f.Change.Kind == compare.AddedRequired && side == rule.Inputs && len(f.Sides) > 1 {
			continue
		}
		if !s.coversSide(chain, f, side) {
			return false
		}
	}
	return true
}

// coversSide tries the rules on the smallest old state that has the property. Where shape cannot tell,
// a rule that writes there, or reads the resource because of it, counts.
func (s *Set) coversSide(chain rule.Chain, f Finding, side rule.Side) bool {
	at := f.Change.At
	for i, r := range chain {
		asks := slices.ContainsFunc(r.When, func(w rule.Condition) bool {
			return w.Path != nil && (rule.Overlap(w.Path, at) || rule.Overlap(w.Path, f.Change.Was))
		})
		if r.Kind == rule.Refresh && asks {
			return true
		}
		target, writes := chain.Target(i)
		if writes && (r.Only == "" || r.Only == side) && isSettledBy(f.Change, r.Kind, target, side) {
			return true
		}
	}
	sample, exists := sampleAt(s.old, propertiesOf(s.old, f.storedAs[0], side), f.Change.Was)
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
	if pschema.FirstMisfit(s.new, propertiesOf(s.new, f.Type, side), result.Properties, true) != nil {
		return false
	}
	switch migrated := resource.NewProperty(result.Properties); {
	case f.Change.Sign == compare.SameName && !f.Change.Caveat.Blocks():
		return holds(migrated, f.Change.To) // losing the value would fit too
	case f.Change.Kind == compare.EnumRespelled, hasNoShapeToTest(f.Change):
		return !holds(migrated, at) // the sample fits whatever the rules do
	}
	return true
}

// hasNoShapeToTest reports whether a change has no rule, and a sample that fits the new schema as it is.
func hasNoShapeToTest(c compare.Change) bool {
	return isOneOf(c, compare.EnumRemoved, compare.Recursive, compare.TooMany)
}

// isSettledBy reports whether a rule that writes to target answers a change that no sample's shape shows.
func isSettledBy(c compare.Change, kind rule.Kind, target rule.Path, side rule.Side) bool {
	mapsValues := kind == rule.Set || kind == rule.Rewrite
	switch {
	case !rule.Within(target, c.At):
		return false
	case c.Kind == compare.AddedRequired:
		return kind != rule.Default || side == rule.Outputs
	case c.Kind == compare.EnumRespelled:
		return mapsValues || kind == rule.Enum
	case hasNoShapeToTest(c):
		return mapsValues || len(target) > len(c.At)
	}
	return c.Kind == compare.AddedReplacing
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
