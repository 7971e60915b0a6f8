package finding

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/compare"
	"github.com/stateshim/stateshim/internal/stack/export"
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
				s.count(f, fields)
			}
		}
	}
	return nil
}

func (s *Set) count(f *Finding, fields resource.PropertyMap) {
	f.Resources++
	if f.Subject != Property || f.Change.Kind != compare.Removed || len(f.Change.Was) != 1 {
		return
	}
	outputs, _ := fields[resource.PropertyKey(rule.Outputs)].V.(resource.PropertyMap)
	twins := twinsOf(rule.Root(f.Change.Was), outputs, propertiesOf(s.new, f.Type, rule.Outputs))
	if f.Resources > 1 {
		twins = slices.DeleteFunc(twins, func(name string) bool { return !slices.Contains(f.Twins, name) })
	}
	f.Twins = twins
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
