package checks

import (
	"fmt"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// checkCurrentState runs the rules on state made from the new schema.
func checkCurrentState(t target) (found findings) {
	rules := t.declaredRules()
	if len(rules) == 0 {
		return nil
	}
	version := t.kit.schemaVersion(t.urn.Type())
	g := newGenerator(t.kit.spec, 0, string(t.urn.Type()))
	g.current = true
	state := g.state(t.schema.ResourceSpec, version)
	for i, r := range rules {
		// Whether a value is in an old format, only a real one can show.
		if r.Kind == rule.Rewrite || r.Kind == rule.Enum || r.Kind == rule.Func {
			continue
		}
		inputs, outputs, _ := rules[i:i+1].ApplyBoth(state.Inputs, state.Outputs, rule.Context{Current: &version})
		if len(inputs.Changes)+len(outputs.Changes) > 0 || outputs.Refresh != nil {
			found = found.with(Finding{
				Check: CurrentUntouched, Path: value.PathString(r.Path),
				Problem: fmt.Sprintf("rule %s also applies to what the new provider writes", r.Title()),
				Advice:  "give it a `when` that holds only for old state, or remove it",
			})
		}
	}
	return found
}
