package migrator

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
)

// A Check is what the engine's Check comes to.
type Check struct {
	// Checked has no answer if the shim itself rejects the inputs.
	Checked
	// WithKept, if set, gives the checked inputs the kept names that the program uses.
	WithKept func(resource.PropertyMap) resource.PropertyMap
}

// CheckProgram migrates the stored inputs, translates the new ones, and asks the provider.
func CheckProgram(ctx context.Context, m Migration) (Migration, Check, error) {
	m, err := run(ctx, m, migrateInputs, applyRulesToOutputs)
	if err != nil {
		return m, Check{}, err
	}
	program, err := translateProgram(ctx, m)
	if err != nil {
		return m, Check{}, m.Fail(err)
	}
	m.Now.News = program.Inputs
	if rejections := conflictsIn(program); rejections != nil {
		return m, Check{Checked: Checked{Rejections: rejections}}, nil
	}

	result, assumption := checkAssumingIgnored(ctx, m, program)
	m.note(func(n *operation.Step) {
		n.Checked = true
		n.Assumption = assumption
		n.Filled = filledKeys(m.Given, result.Keys)
		n.Substituted = result.substituted
		n.Translated = len(program.Changes) > 0
	})
	check := Check{Checked: result.Checked}
	if rules := m.inputRules; result.Err == nil && rules.Keeps() {
		check.WithKept = func(inputs resource.PropertyMap) resource.PropertyMap {
			return rules.WithKeptInputs(secrets.Exit{}.Protect(inputs), program.Changes)
		}
	}
	return m, check, nil
}

// WithoutKeptNames translates the inputs of a Create, which has nothing to migrate.
func WithoutKeptNames(ctx context.Context, m Migration) (_ Migration, hasKeptNames bool, _ error) {
	if !m.entry.Rules.Keeps() {
		return m, false, nil
	}
	program, err := translateProgram(ctx, m)
	if err != nil {
		return m, true, m.Fail(err)
	}
	m.Now.News = program.Inputs
	return m, true, nil
}

// applyRulesToOutputs runs no upgrader, since Check has no ID. Bridged providers ignore the outputs there.
func applyRulesToOutputs(ctx context.Context, m Migration) (Migration, error) {
	ruled, err := m.apply(ctx, m.entry.Rules, rule.Outputs, m.Given.Outputs, m.ruleContext(ctx))
	if err == nil {
		m.Now.Outputs = ruled.Properties
	}
	return m, err
}

// translateProgram gives the provider the new names for inputs that a program gave under kept ones,
// and for old values that ignoreChanges copied in.
func translateProgram(ctx context.Context, m Migration) (rule.Program, error) {
	rules, given, ruled := m.inputRules, m.Given, m.ruledInputs
	if len(ruled.Changes) == 0 && !rules.Translates() {
		return rule.Program{Inputs: given.News}, nil
	}
	return contain(ctx, m.subject, rules.HasFunc(), func(context.Context) (rule.Program, error) {
		return rules.Translate(given.News, given.Inputs, ruled)
	})
}

// conflictsIn rejects a value that the program itself gives under both its names.
func conflictsIn(program rule.Program) (rejections []Rejection) {
	for _, conflict := range program.Conflicts {
		if !conflict.Inherited {
			rejections = append(rejections, Rejection{string(rule.Root(conflict.Rule.Path)), bothNames(conflict.Rule)})
		}
	}
	return rejections
}

// filledKeys lists the inputs that Check added for an existing resource, such as a generated name.
func filledKeys(given Resource, checked []resource.PropertyKey) (keys []resource.PropertyKey) {
	for _, key := range checked {
		_, isStored := given.Inputs[key]
		_, isGiven := given.News[key]
		if len(given.Inputs) > 0 && !isStored && !isGiven && !bridgestate.IsReserved(key) {
			keys = append(keys, key)
		}
	}
	return keys
}
