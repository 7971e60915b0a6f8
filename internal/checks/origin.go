package checks

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
)

// An origin is how a generated state was made.
type origin struct {
	// schema is the type in the old version.
	schema typeSchema
	// madeUp has the inputs from before Generator.Adjust.
	madeUp resource.PropertyMap
	// isComplete holds for the first state of a type, which has every property. allInputs has that state's inputs.
	isComplete bool
	allInputs  resource.PropertyMap
}

// blameMadeUpValues leaves as failures the shared symptoms whose evidence is no made-up value.
func blameMadeUpValues(t trial) trial {
	t.findings = t.findings.blaming(byMadeUpValue, func(f Finding) bool {
		switch f.Check {
		case Migrates:
			return !assertsWrongType(t, f) && !failsOnOldType(t, f)
		case InputsAccepted:
			return !isNewlyRequired(t, f.Path) && !rejectsRealValue(t, f)
		default:
			return !upgradeExplainsChange(t, f)
		}
	})
	return t
}

// assertsWrongType holds for an upgrader that panics on the type of a value, whatever the strings say. Types are not
// made up. That a value is missing may be: the old version can have stored a default. The bridge loses the panic's
// value, so only the Go runtime's words for it are left.
func assertsWrongType(t trial, f Finding) bool {
	isWrongType := strings.Contains(f.Problem, "interface conversion: ") && !strings.Contains(f.Problem, " is nil, not ")
	return t.isBehind() && isWrongType && try(t.with(t.stored.blanked(t.stored.propertyPaths()))).findings.repeat(f)
}

// failsOnOldType holds for an error that goes away with the outputs whose type has changed, whatever their text.
func failsOnOldType(t trial, f Finding) bool {
	ruled, err := t.declaredRules().Apply(rule.Outputs, t.stored.Outputs, rule.Context{})
	if err != nil {
		return true
	}
	var paths []rule.Path
	for _, m := range t.schema.outputMisfits(ruled.Properties) {
		paths = append(paths, m.Path[:1])
	}
	return len(paths) > 0 && try(t.with(t.stored.without(paths...))).clears(f) &&
		try(t.with(t.stored.blanked(paths))).findings.repeat(f)
}

// isNewlyRequired holds for a missing input that the old version did not require. That version may have wanted one of
// two names, so the state must have every input that is gone.
func isNewlyRequired(t trial, name string) bool {
	old := t.stored.origin.schema
	for oldName := range old.InputProperties {
		key := resource.PropertyKey(oldName)
		if !t.schema.hasInput(key) && !t.stored.Inputs.HasValue(key) {
			return false
		}
	}
	return slices.Contains(t.schema.RequiredInputs, name) && !slices.Contains(old.RequiredInputs, name) &&
		!t.program.HasValue(resource.PropertyKey(name))
}

// rejectsRealValue holds if Check rejects a value that Adjust or a rule gives. Which inputs are beside it is made up
// too, so the rejection must stay with the fewest of them and with all.
func rejectsRealValue(t trial, f Finding) bool {
	at := f.place()
	if len(at) == 0 || dependsOnMadeUpValue(t, at) {
		return false
	}
	fewest := t.program.Copy()
	maps.DeleteFunc(fewest, func(key resource.PropertyKey, _ resource.PropertyValue) bool {
		return key != rule.Root(at) && !slices.Contains(t.schema.RequiredInputs, string(key))
	})
	complete := t.stored
	complete.Inputs = filled(complete.Inputs, complete.origin.allInputs)
	all, err := upgradedProgram(t.with(complete))

	repeats := func(r rejection) bool { return f.repeats(r.finding()) }
	return err == nil && slices.ContainsFunc(rejectionsOf(t.target, fewest), repeats) &&
		slices.ContainsFunc(rejectionsOf(t.target, all), repeats)
}

// dependsOnMadeUpValue reports whether the program has nothing at a path, or something that changes with the made-up
// inputs.
func dependsOnMadeUpValue(t trial, at rule.Path) bool {
	other := t.stored
	other.Inputs = value.Map(resource.NewProperty(other.Inputs),
		func(path rule.Path, v resource.PropertyValue) resource.PropertyValue {
			if value.Equal(value.Get(other.origin.madeUp, path), v) {
				return anotherValue(v)
			}
			return v
		}).ObjectValue()
	program, err := upgradedProgram(t.with(other))
	given := value.Get(t.program, at)
	return err != nil || value.IsBlank(given) || !value.Equal(value.Get(program, at), given)
}

// anotherValue has the same type, and converts to the same types.
func anotherValue(v resource.PropertyValue) resource.PropertyValue {
	switch inner := v.V.(type) {
	case bool:
		return resource.NewProperty(!inner)
	case float64:
		return resource.NewProperty(inner + 1)
	case string:
		if inner == "true" || inner == "false" {
			return resource.NewProperty(strconv.FormatBool(inner != "true"))
		}
		return resource.NewProperty(inner + "0")
	}
	return v
}

// upgradeExplainsChange holds for a property that is new or has another type or default, for a block in which Check
// has filled such a field, and for a value that a rule or an upgrader has changed.
func upgradeExplainsChange(t trial, f Finding) bool {
	path := f.place()
	if len(path) == 0 {
		return false
	}
	root := rule.Root(path)
	differs := func(path rule.Path) bool { return t.stored.origin.schema.describe(path) != t.schema.describe(path) }
	fillsNewField := false
	value.Map(t.result.Inputs[root], func(inner rule.Path, v resource.PropertyValue) resource.PropertyValue {
		at := slices.Concat(path[:1], inner)
		fillsNewField = fillsNewField || !v.IsNull() && value.IsNull(value.Get(t.program, at)) && differs(at)
		return v
	})
	migrates := t.isBehind() || len(t.declaredRules()) > 0
	isMigrated := migrates && slices.Contains(value.VisiblyChangedKeys(t.stored.Outputs, t.result.Outputs), root)
	return differs(path) || fillsNewField || isMigrated || f.Check == NoReplacement && lacksZero(t, root)
}

var zeros = map[string]resource.PropertyValue{
	"bool":   resource.NewProperty(false),
	"number": resource.NewProperty(0.0),
	"string": resource.NewProperty(""),
	"list":   resource.NewProperty([]resource.PropertyValue{}),
	"object": resource.NewProperty(resource.PropertyMap{}),
}

// lacksZero reports whether an output that is now always stored was left out, and its zero ends the replacement. A
// default other than zero proves nothing: the old version will have stored that too.
func lacksZero(t trial, key resource.PropertyKey) bool {
	name := string(key)
	isNowStored := slices.Contains(t.schema.Required, name) && !slices.Contains(t.stored.origin.schema.Required, name)
	if !isNowStored || t.stored.Outputs.HasValue(key) {
		return false
	}
	withZero := t.stored
	withZero.Outputs = withZero.Outputs.Copy()
	withZero.Outputs[key] = zeros[pschema.TypeOf(t.kit.spec, t.schema.Properties[name].TypeSpec)]
	return try(t.with(withZero)).clears(Finding{Check: NoReplacement, Path: name})
}

// hasUpgrade reports whether anything is known to differ between a generated state's version and the new one.
func hasUpgrade(t target) bool { return t.isBehind() || !t.stored.origin.schema.hasShapeOf(t.schema) }
