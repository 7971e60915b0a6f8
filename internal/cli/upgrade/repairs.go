package upgrade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/migration/repair"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/ruleset/ruletext"
	"github.com/stateshim/stateshim/internal/value"
)

// noteSearch reports the repairs, also those of a resource that they were not enough for.
func (j *judge) noteSearch(s *subject) {
	if s.outcome == nil {
		return
	}
	for _, r := range s.found.Repairs {
		text := ruletext.Flow(r.Rule)
		shown := Repair{
			URN: s.urn, Type: s.Type, Rule: j.hidden.Redact(text), Assumed: r.Assumed, Unless: r.Unless,
			provider: j.providerChange(s), rule: r.Rule,
		}
		j.report.Repairs = append(j.report.Repairs, shown)
		if shown.Rule != text {
			j.cannotSave(s, "its rule would hold a secret")
		} else if r.Unless != "" {
			j.cannotSave(s, fmt.Sprintf("`%s` is wrong if %s", r.Rule.String(), r.Unless))
		}
	}
	if s.rulesFallShort {
		j.cannotSave(s, "rules alone would leave it otherwise")
	}
	if s.found.NoObject && s.Err == nil {
		j.report.note(Finding{URN: s.urn, What: "no longer exists in the cloud; `pulumi refresh` takes it out of state"})
	}
	if keys := s.found.Overwritten; len(keys) > 0 {
		version, _ := s.SchemaVersion()
		j.report.note(Finding{URN: s.urn, What: fmt.Sprintf("has no schema version, so the provider's upgraders run, and "+
			"replace %s. If the state is current, keep it with a `schemaVersion` rule for %d", listed(keys), version)})
	}
}

func (j *judge) cannotSave(s *subject, why string) {
	isSaid := slices.ContainsFunc(j.report.unsavable, func(f Finding) bool { return f.URN == s.urn })
	if !isSaid {
		j.report.unsavable = append(j.report.unsavable, Finding{URN: s.urn, What: why})
	}
}

// vetSharedRules looks for a resource that a rule file would harm, since that gives it the rules of all its type.
func (j *judge) vetSharedRules() {
	byType := map[tokens.Type][]Repair{}
	for _, r := range j.report.Repairs {
		byType[r.Type] = append(byType[r.Type], r)
	}
	shared := map[tokens.Type]rule.Chain{}
	for token, repairs := range byType {
		for _, r := range merged(repairs) {
			shared[token] = append(shared[token], r.rule)
		}
	}
	for _, s := range j.subjects {
		if s.outcome == nil || s.Err != nil || shared[s.Type] == nil {
			continue
		}
		ruleCtx := rule.Context{ID: string(s.Declared.ID)}
		in, out, err := shared[s.Type].ApplyBoth(s.Declared.Inputs, s.Declared.Outputs, ruleCtx)
		changed := slices.Concat(value.ChangedKeys(in.Properties, s.Ruled.Inputs), value.ChangedKeys(out.Properties, s.Ruled.Outputs))
		if err != nil || len(changed) > 0 {
			j.cannotSave(s, "the rules for others of its type would change it too")
		}
	}
}

// waysOut says how to avoid the updates that an upgrade causes.
func waysOut(caused []repair.Difference) string {
	var ways []string
	for _, d := range caused {
		name, present := value.PathString(d.Path), "the value that it has in the cloud"
		if !value.IsNull(d.Present) {
			present = ruletext.Constant(d.Present)
		}
		ways = append(ways, fmt.Sprintf("To keep %s, set it in the program to %s.", name, present))
		if !value.IsNull(d.Wanted) {
			ways = append(ways, fmt.Sprintf("If it lives only in the provider, declare the rule `%s`.",
				ruletext.Item(rule.Defaulting(d.Path, d.Wanted))))
		}
	}
	return strings.Join(ways, " ")
}

func causedKeys(caused []repair.Difference) (keys []resource.PropertyKey) {
	for _, d := range caused {
		keys = append(keys, rule.Root(d.Path))
	}
	return slices.Compact(keys)
}
