package finding

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/compare"
	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/value"
)

// Count adds the resources of a stack to the findings that concern them.
func (s *Set) Count(stack *export.Export) error {
	byType := map[string][]*Finding{}
	for i, f := range s.Findings {
		for _, token := range f.storedAs {
			if token == Config {
				token = "pulumi:providers:" + s.new.Name
			}
			byType[token] = append(byType[token], &s.Findings[i])
		}
	}
	for _, r := range stack.Resources {
		findings := byType[string(r.Type())]
		if findings == nil {
			continue
		}
		fields, err := r.Fields()
		if err != nil {
			return fmt.Errorf("%s: %w", r.URN(), err)
		}
		for _, f := range findings {
			if f.concerns(fields) {
				f.Resources++
			}
		}
	}
	return nil
}

// Counted is how many findings concern a resource in the stacks that were counted.
func (s *Set) Counted() int {
	counted := 0
	for _, f := range s.Findings {
		if f.Resources > 0 {
			counted++
		}
	}
	return counted
}

// KeepCounted removes the findings that concern no resource in the stacks that were counted.
func (s *Set) KeepCounted() {
	s.Findings = slices.DeleteFunc(s.Findings, func(f Finding) bool { return f.Resources == 0 })
}

// concerns reports whether a stored resource has the value that changed, or lacks the one that is now asked for.
func (f Finding) concerns(fields resource.PropertyMap) bool {
	wanted := func(v resource.PropertyValue) bool { return !value.IsNull(v) }
	if isOneOf(f.Change, compare.AddedRequired, compare.AddedReplacing, compare.MadeRequired) {
		wanted = value.IsNull
	}
	return f.Subject != Property || slices.ContainsFunc(f.Sides, func(side rule.Side) bool {
		stored := fields[resource.PropertyKey(side)]
		if stored.IsNull() {
			stored = resource.NewProperty(resource.PropertyMap{})
		}
		return mayHave(stored, f.Change.Was, wanted)
	})
}

// mayHave reports whether a wanted value is at a path. What cannot be looked into may have it: a secret, or the JSON
// text in which config is stored.
func mayHave(v resource.PropertyValue, path rule.Path, wanted func(resource.PropertyValue) bool) bool {
	v, _ = value.Unwrap(v)
	inRest := func(item resource.PropertyValue) bool { return mayHave(item, path[1:], wanted) }
	switch {
	case len(path) == 0:
		return wanted(v)
	case v.IsArray():
		return slices.ContainsFunc(v.ArrayValue(), inRest)
	case !v.IsObject():
		return !value.IsBlank(v)
	case v.ObjectValue().HasValue(resource.SigKey):
		return true
	case path[0] != rule.Wildcard:
		return inRest(v.ObjectValue()[rule.Root(path)])
	}
	for key, item := range v.ObjectValue() {
		if !bridgestate.IsReserved(key) && inRest(item) {
			return true
		}
	}
	return false
}
