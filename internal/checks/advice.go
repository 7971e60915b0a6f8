package checks

import (
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/upgrade/repair"
	"github.com/stateshim/stateshim/internal/value"
)

// advise says what can be said of each symptom with no search.
func advise(t trial) trial {
	t.findings = t.findings.editFailures(func(f Finding) Finding {
		if f.isSymptom && f.Advice == "" {
			f.Advice = symptomAdvice(t, f)
		}
		return f
	})
	return t
}

func symptomAdvice(t trial, f Finding) string {
	path, _ := resource.ParsePropertyPath(strings.ReplaceAll(f.Path, "[*]", "[0]")) // an empty one names no value
	isUnset := len(path) > 0 && value.IsNull(value.Get(t.result.Outputs, path)) && value.IsNull(value.Get(t.program, path))
	root := rootOf(f.Path)
	switch {
	case f.isChange() && isUnset:
		return "state has no value here; if the provider has a new default for it, declare a `default` with that value"
	case t.stored.origin != nil && value.Equal(t.stored.origin.madeUp[root], t.stored.Inputs[root]):
		return adjustAdvice
	case f.Check == Migrates && f.isShared && len(t.stored.standIns()) > 0:
		return strings.TrimSpace(standInAdvice + "\n" + t.kit.configureAdvice())
	case f.Check == Migrates && f.isShared:
		return t.kit.configureAdvice()
	}
	return ""
}

// suggestRules gives the failures the rules that fix them in this state. Rules that fix only a part are held back: a
// default, for example, could hide that a value was renamed.
func suggestRules(t trial) trial {
	fixable := t.findings.failures().of(Migrates, OutputsFit, InputsAccepted, NoReplacement, NoCloudCall)
	if len(fixable) == 0 || t.program == nil {
		return t
	}
	repairs := searchRepairs(t.target, t.program)
	renewed, hasPastDates := t.stored.renewed(time.Now())
	if len(repairs) == 0 && hasPastDates { // an expiry would keep a repair from shrinking the diff
		program, _ := upgradedProgram(t.with(renewed)) // the rules have run on the real dates
		repairs = searchRepairs(t.with(renewed), program)
	}
	rules := repair.Rules(repairs)
	if showsSecret(t, textOf(rules)) || !fixes(t, rules, fixable) {
		return t
	}

	// Whether a default is fixed, the provider's author knows. Other conditions differ from user to user.
	dependsOnUser := func(r repair.Repair) bool { return r.Unless != "" && r.Rule.Kind != rule.Default }
	forSome := slices.IndexFunc(repairs, dependsOnUser)
	t.findings = t.findings.editFailures(func(f Finding) Finding {
		switch {
		case !fixable.has(f):
		case forSome < 0:
			f.Rule = textOf(rules)
			f.Advice = caveats(repairs)
		case f.isChange():
			f.Advice = "`stateshim upgrade` repairs this state, with a rule that is wrong if " + repairs[forSome].Unless
		}
		return f
	})
	return t
}

// fixes reports whether more rules leave none of some failures, and bring no new one.
func fixes(t trial, rules rule.Chain, failures findings) bool {
	fixed, ok := t.withRules(rules)
	if !ok {
		return false
	}
	after := judge(fixed)
	isNew := func(f Finding) bool {
		// A replacement hides the update of a property that the rules leave alone.
		root := rootOf(f.Path)
		wasHidden := f.Check == NoCloudCall && len(t.findings.of(NoReplacement)) > 0 && f.Path != "" &&
			value.Equal(after.result.Outputs[root], t.stored.Outputs[root])
		return !t.findings.has(f) && !wasHidden
	}
	isLeft := func(f Finding) bool { return !after.clears(f) || after.findings.has(f) }
	return !slices.ContainsFunc(after.findings.failures(), isNew) && !slices.ContainsFunc(failures, isLeft)
}

// caveats says what the kit could not confirm about some repairs.
func caveats(repairs []repair.Repair) string {
	var lines []string
	for _, r := range repairs {
		if r.Rule.Kind == rule.Default && !value.IsBlank(r.Rule.Source.Value) {
			lines = append(lines, "the default is the provider's; make sure that existing resources have that value")
		}
		if r.Unless != "" {
			lines = append(lines, "the `default` is wrong if "+r.Unless)
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n")
}

// textOf has a line for each rule.
func textOf(rules rule.Chain) string {
	var lines []string
	for _, r := range rules {
		lines = append(lines, ruletext.Flow(r))
	}
	return strings.Join(lines, "\n")
}
