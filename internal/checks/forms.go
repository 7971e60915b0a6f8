package checks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// forms is one program with the old form of an ID, and with the new one.
type forms struct {
	withOld, withNew resource.PropertyMap
	// path is where they differ. It is nil if the rules make them alike.
	path rule.Path
}

func bothForms(t target, r reference) (forms, error) {
	now := strings.ReplaceAll(r.Text, string(r.to.stored.ID), string(r.to.now))
	withOld, oldErr := upgradedProgram(t.with(t.stored.with(r.Path, r.Text)))
	withNew, newErr := upgradedProgram(t.with(t.stored.with(r.Path, now)))
	both := forms{withOld: withOld, withNew: withNew}

	// A rule may have moved or rewritten either form, so any new text can stand for the old one.
	var texts []string
	for _, leaf := range value.Strings(withNew, anyText) {
		texts = append(texts, leaf.Text)
	}
	if swaps := value.Swaps(withOld, withNew, func(string) []string { return texts }); len(swaps) > 0 {
		both.path = swaps[0].Path
	}
	return both, errors.Join(oldErr, newErr)
}

// A reaction is how the provider tells the two forms apart.
type reaction int

const (
	takesBoth reaction = iota
	rejectsOld
	rejectsNew
	replacesForNew
	updatesForNew
)

// reactionTo is about the runs in which the shim has not seen the other resource change. Under --target or with another
// provider the program gives the old ID, and after a refresh the new one.
func reactionTo(t target, both forms) reaction {
	oldRejections := rejectionsOf(t, both.withOld)
	toNew := ask(t, both.withNew) // an error is the finding of another check
	touches := func(paths []string) bool { return slices.Contains(value.Roots(paths), rule.Root(both.path)) }
	switch {
	case len(toNew.rejections) < len(oldRejections):
		return rejectsOld
	case len(toNew.rejections) > len(oldRejections):
		return rejectsNew
	case touches(toNew.diff.Replacing):
		return replacesForNew
	case touches(toNew.diff.Differing):
		return updatesForNew
	}
	return takesBoth
}

// compareForms gives a finding, unless the provider takes both.
func compareForms(t trial, r reference) (Finding, reaction) {
	holder := t.with(t.stored.with(r.Path, r.Text))
	both, err := bothForms(holder, r)
	if err != nil || both.path == nil {
		return Finding{}, takesBoth
	}
	f := Finding{
		Check: References, Path: value.Pattern(both.path), Smallest: only(holder.stored.State, rule.Root(r.Path)),
		Problem: fmt.Sprintf("it holds the ID of %s, whose format changes. ", operation.Describe(r.to.stored.URN)),
	}
	const afterRefresh = "After a refresh, a program that gives it that resource's id "
	const eitherFix = "Check accepts both forms. If the cloud wants the new one, declare a `rewrite` rule. Otherwise "
	reaction := reactionTo(holder, both)
	switch reaction {
	case takesBoth:
	case rejectsOld:
		f.Problem += "Check rejects the old form, which it is given under --target or with another provider"
		f.Rule = suggestRewrite(t, r, f.Path)
		f.Advice = "declare a `rewrite` rule that gives every such ID the new form"
	case rejectsNew:
		f.Problem += afterRefresh + "is rejected by Check"
		f.Advice = r.to.adviceOnOldForm()
	case replacesForNew:
		f.Problem += afterRefresh + "replaces it"
		f.Advice = eitherFix + r.to.adviceOnOldForm()
	case updatesForNew:
		f.Problem += afterRefresh + "sends the new form to the cloud"
		f.Advice = eitherFix + r.to.adviceOnOldForm()
	}
	return f, reaction
}

func only(state migrate.State, key resource.PropertyKey) migrate.State {
	smaller := migrate.State{
		ID: state.ID, Inputs: resource.PropertyMap{key: state.Inputs[key]}, Outputs: resource.PropertyMap{},
	}
	if state.Outputs.HasValue(key) {
		smaller.Outputs[key] = state.Outputs[key]
	}
	return smaller
}
