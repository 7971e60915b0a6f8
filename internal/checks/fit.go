package checks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
)

// checkInputs also asks the schema, since some providers ignore an input that they do not know.
func checkInputs(t target, program resource.PropertyMap, rejections []rejection) (found findings) {
	misfits := t.schema.inputMisfits(program)
	for _, m := range misfits {
		found = found.with(misfitFinding(t, InputsAccepted, rule.Inputs, m))
	}
	for _, r := range rejections {
		if !repeatsMisfit(t, program, misfits, r) {
			found = found.with(r.finding())
		}
	}
	return found
}

func repeatsMisfit(t target, program resource.PropertyMap, misfits []pschema.Misfit, r rejection) bool {
	if len(r.at) > 0 || len(misfits) == 0 {
		return slices.ContainsFunc(misfits, func(m pschema.Misfit) bool { return rule.Overlap(r.at, m.Path) })
	}
	left := rejectionsOf(t, fitting(program, t.schema.inputMisfits))
	return !slices.ContainsFunc(left, func(other rejection) bool { return other.reason == r.reason })
}

func misfitFinding(t target, check Check, side rule.Side, m pschema.Misfit) Finding {
	f := Finding{Check: check, Path: value.PathString(m.Path)}
	if m.Want == "" {
		f.Problem = fmt.Sprintf("the migrated %s have this property, and the schema does not", side)
		f.Advice = renameAdvice(t, m)
		return f
	}
	f.Problem = fmt.Sprintf("the migrated %s have the type %s here, and the schema has %s",
		side, value.TypeOf(m.Value), m.Want)
	return f
}

// checkOutputs looks for a wrong type, and for a required output whose value is lost.
func checkOutputs(t target, outputs resource.PropertyMap) (found findings) {
	for _, m := range t.schema.outputMisfits(outputs) {
		found = found.with(misfitFinding(t, OutputsFit, rule.Outputs, m))
	}
	lost := unmovedOutputs(t, outputs)
	for _, name := range t.schema.Required {
		key := resource.PropertyKey(name)
		if !value.IsNull(outputs[key]) {
			continue
		}
		if lost.HasValue(key) {
			found = found.with(Finding{
				Check: OutputsFit, Path: name, Problem: "this required output had a value, and the migration loses it",
				Advice: "look for an upgrader or a hook that leaves it out",
			})
		}
		// A new output that nothing fills is an ordinary release. With a lost one beside it, it may be a rename.
		if _, had := t.stored.Outputs[key]; had {
			continue
		}
		if names := formerNames(t.schema, name, lost); len(names) > 0 {
			found = found.with(Finding{
				Check: OutputsFit, Path: name, Advice: "if it is the new name of one of them, declare a `rename`",
				Problem: "this required output is empty, and these values are lost: " + strings.Join(names, ", "),
			})
		}
	}
	return found
}

// unmovedOutputs has the stored outputs, after the rules, whose values the migration has given to no other output.
func unmovedOutputs(t target, outputs resource.PropertyMap) resource.PropertyMap {
	ruled, _ := t.declaredRules().Apply(rule.Outputs, t.stored.Outputs, rule.Context{}) // the trial has run them
	changed := resource.PropertyMap{}
	for _, key := range value.VisiblyChangedKeys(t.stored.Outputs, outputs) {
		changed[key] = outputs[key]
	}
	unmoved := ruled.Properties.Copy()
	for _, move := range value.Moves(ruled.Properties, changed) {
		delete(unmoved, move.From)
	}
	maps.DeleteFunc(unmoved, func(key resource.PropertyKey, v resource.PropertyValue) bool {
		return bridgestate.IsReserved(key) || value.IsBlank(v)
	})
	return unmoved
}

// formerNames lists the outputs that have left the schema, and have the type of a new one.
func formerNames(s typeSchema, name string, outputs resource.PropertyMap) (names []string) {
	want := pschema.TypeOf(s.spec, s.Properties[name].TypeSpec)
	for _, key := range outputs.StableKeys() {
		_, isKnown := s.Properties[string(key)]
		if !isKnown && key != bridgestate.IDKey && value.TypeOf(outputs[key]) == want {
			names = append(names, string(key))
		}
	}
	return names
}
