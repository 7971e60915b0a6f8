package checks

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
)

// excuseMadeUp keeps the symptoms that a difference between the two schemas explains.
func (t *trial) excuseMadeUp() {
	for _, f := range t.sharedSymptoms() {
		explained := t.upgradeExplainsChange
		switch f.Check {
		case Migrates:
			explained = t.upgradeExplainsError
		case InputsAccepted:
			explained = t.upgradeExplainsRejection
		default:
		}
		if !explained(f) {
			f.Excuse = madeUpExcuse
		}
	}
}

// assertsWrongType holds for an upgrader that panics on the type of a value, whatever the strings say. The types are
// not made up. That a value is missing may be: the old version can have stored a default.
func (t *trial) assertsWrongType(f *Finding) bool {
	return t.isBehind() && strings.Contains(f.Problem, "interface conversion: ") &&
		!strings.Contains(f.Problem, " is nil, not ") &&
		slices.ContainsFunc(t.try(t.stored.blanked(t.stored.propertyPaths()), t.moved).findings, f.repeats)
}

// upgradeExplainsError holds if the error quotes no value, and goes with the outputs whose type has changed.
func (t *trial) upgradeExplainsError(f *Finding) bool {
	if t.assertsWrongType(f) {
		return true
	}
	const shortest = 6
	isQuoted := func(text string) bool { return len(text) >= shortest && strings.Contains(f.Problem, text) }
	ruled, err := t.declaredRules().Apply(rule.Outputs, t.stored.Outputs, rule.Context{})
	if err != nil {
		return true
	}
	control := t.stored
	for _, m := range t.schema.outputMisfits(ruled.Properties) {
		if len(value.Strings(resource.PropertyMap{"misfit": m.Value}, isQuoted)) == 0 {
			control = control.without(m.Path[:1])
		}
	}
	return !value.Identical(control.Outputs, t.stored.Outputs) && t.try(control, t.moved).clears(f)
}

// upgradeExplainsRejection holds for a value that is not made up, and for an input that has become required.
// The old version may have wanted one of two names for that, so the state must have every input that is gone.
func (t *trial) upgradeExplainsRejection(f *Finding) bool {
	if t.rejectsChosen(f) {
		return true
	}
	old := t.stored.madeFrom
	for name := range old.InputProperties {
		if key := resource.PropertyKey(name); !t.schema.hasInput(key) && !t.stored.Inputs.HasValue(key) {
			return false
		}
	}
	return slices.Contains(t.schema.RequiredInputs, f.Path) && !slices.Contains(old.RequiredInputs, f.Path) &&
		!t.program.HasValue(resource.PropertyKey(f.Path))
}

// upgradeExplainsChange holds for a property that is new or has another type or default, for a block in which Check
// has filled a new field, and for a value that a rule or an upgrader has changed.
func (t *trial) upgradeExplainsChange(f *Finding) bool {
	path, err := resource.ParsePropertyPath(f.Path)
	if err != nil || len(path) == 0 {
		return false
	}
	differs := func(path rule.Path) bool { return t.stored.madeFrom.describe(path) != t.schema.describe(path) }
	root, filled := rule.Root(path), false
	value.Map(t.result.Inputs[root], func(inner rule.Path, v resource.PropertyValue) resource.PropertyValue {
		at := slices.Concat(path[:1], inner)
		filled = filled || value.IsNull(value.Get(t.program, at)) && differs(at)
		return v
	})
	migrates := t.isBehind() || len(t.declaredRules()) > 0
	return differs(path) || f.Check == NoReplacement && t.lacksZero(root) || filled && t.result.Inputs.HasValue(root) ||
		migrates && slices.Contains(value.VisiblyChangedKeys(t.stored.Outputs, t.result.Outputs), root)
}

// lacksZero reports whether an output that is now always stored was left out, and its zero ends the replacement. A
// default other than zero proves nothing: the old version will have stored that too.
func (t *trial) lacksZero(key resource.PropertyKey) bool {
	name := string(key)
	if t.stored.Outputs.HasValue(key) || slices.Contains(t.stored.madeFrom.Required, name) ||
		!slices.Contains(t.schema.Required, name) {
		return false
	}
	zeros := map[string]any{"bool": false, "number": 0, "string": "", "list": []any{}, "object": map[string]any{}}
	filled := t.stored
	filled.Outputs = filled.Outputs.Copy()
	filled.Outputs[key] = resource.NewPropertyValue(zeros[pschema.TypeOf(t.spec, t.schema.Properties[name].TypeSpec)])
	return t.try(filled, t.moved).clears(&Finding{Check: NoReplacement, Path: name})
}

// hasUpgrade reports whether anything is known to differ between a generated state's version and the new one.
func (t *trial) hasUpgrade() bool { return t.isBehind() || !t.stored.madeFrom.hasShapeOf(t.schema) }
