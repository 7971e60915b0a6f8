package checks

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/upgrade/repair"
	"github.com/stateshim/stateshim/internal/value"
)

// advise gives the failures the rules that fix them, if those fix a second state too. Rules that fix only a part are
// held back: a default, for example, could hide that a value was renamed.
func (t *trial) advise() {
	var fixable []*Finding
	for _, f := range t.failures() {
		switch f.Check {
		case Migrates, OutputsFit, InputsAccepted, NoReplacement, NoCloudCall:
			fixable = append(fixable, f)
		default:
		}
		if f.isSymptom && f.Advice == "" {
			f.Advice = t.symptomAdvice(f)
		}
	}
	if len(fixable) == 0 || t.program == nil {
		return
	}
	repairs := t.search()
	// An expiry would keep a repair from shrinking the diff.
	if renewed, hasPastDates := t.stored.renewed(time.Now()); hasPastDates && len(repairs) == 0 {
		repairs = t.try(renewed, t.moved).search()
	}
	if !t.confirms(repair.Rules(repairs), fixable) {
		return
	}
	// Whether a default is fixed, the provider's author knows. Other conditions differ from user to user.
	forSome := slices.IndexFunc(repairs, func(r repair.Repair) bool { return r.Unless != "" && r.Rule.Kind != rule.Default })
	for _, f := range fixable {
		if forSome < 0 {
			f.Rule, f.Advice = textOf(repair.Rules(repairs)), caveats(repairs)
		} else if f.isChange() {
			f.Advice = "`stateshim upgrade` repairs this state, with a rule that is wrong if " + repairs[forSome].Unless
		}
	}
}

// symptomAdvice is what can be said with no search.
func (t *trial) symptomAdvice(f *Finding) string {
	path, _ := resource.ParsePropertyPath(strings.ReplaceAll(f.Path, "[*]", "[0]")) // an empty one names no value
	switch {
	case f.isChange() && len(path) > 0 && value.IsNull(value.Get(t.result.Outputs, path)) &&
		value.IsNull(value.Get(t.program, path)):
		return "state has no value here; if the provider has a new default for it, declare a `default` with that value"
	case t.stored.madeFrom != nil && !slices.Contains(t.stored.adjusted, rootOf(f.Path)):
		return adjustAdvice
	case f.Check == Migrates && t.baseline().shows(f) && len(t.stored.standIns()) > 0:
		return strings.TrimSpace(standInAdvice + "\n" + t.configureAdvice())
	case f.Check == Migrates && t.baseline().shows(f):
		return t.configureAdvice()
	}
	return ""
}

// confirms reports whether some rules fix some failures, here and in a second state that has them too.
func (t *trial) confirms(rules rule.Chain, failures []*Finding) bool {
	fixed := t.withRules(t.urn.Type(), rules)
	if fixed == nil || t.showsSecret(textOf(rules)) || !t.isFixedBy(fixed, t.stored, failures) {
		return false
	}
	second := t.stored.varied(func(other Stored) bool {
		again := t.judge(other, t.moved)
		isNew := func(f *Finding) bool { return !t.has(f) }
		isGone := func(f *Finding) bool { return !again.has(f) }
		return !slices.ContainsFunc(again.failures(), isNew) && !slices.ContainsFunc(failures, isGone)
	})
	return !t.quotesUnvaried(rules, second, failures) && t.isFixedBy(fixed, second, failures)
}

var literal = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// quotesUnvaried reports whether some rules hold another input's value that the second state has too. That state then
// does not show them to be right for other values.
func (t *trial) quotesUnvaried(rules rule.Chain, second Stored, failures []*Finding) bool {
	const shortest = 3
	literals := strings.Join(literal.FindAllString(textOf(rules), -1), "\n")
	isQuoted := func(text string) bool { return len(text) >= shortest && strings.Contains(literals, text) }
	return slices.ContainsFunc(value.Strings(t.stored.Inputs, isQuoted), func(leaf value.Leaf) bool {
		isFailing := func(f *Finding) bool { return rootOf(f.Path) == rule.Root(leaf.Path) }
		return !slices.ContainsFunc(failures, isFailing) &&
			value.Equal(value.Get(second.Inputs, leaf.Path), value.Get(t.stored.Inputs, leaf.Path))
	})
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

// isFixedBy reports whether a kit with more rules finds none of some failures in a state, and no new one.
func (t *trial) isFixedBy(fixed *Kit, stored Stored, failures []*Finding) bool {
	after := fixed.judge(stored, t.moved)
	isNew := func(f *Finding) bool {
		// A replacement hides the update of a property that the rules leave alone.
		root := rootOf(f.Path)
		wasHidden := f.Check == NoCloudCall && t.finding(NoReplacement) != nil && f.Path != "" &&
			value.Equal(after.result.Outputs[root], stored.Outputs[root])
		return !t.has(f) && !wasHidden
	}
	isLeft := func(f *Finding) bool { return !after.clears(f) || after.has(f) }
	return !slices.ContainsFunc(after.failures(), isNew) && !slices.ContainsFunc(failures, isLeft)
}

// search asks for the repairs that `stateshim upgrade --no-read` would make. That command has a program that was
// adapted to the new schema. Here the inputs must first be moved, and only the provider's own migration can confirm
// where to.
func (t *trial) search() (repairs []repair.Repair) {
	migrated, _ := t.migrated(t.newProcess()) // an error leaves the schema as the only evidence
	if repairs = t.inputsLeftBehind(migrated.Outputs); len(repairs) == 0 {
		evidence := fitting(programOf(migrated.Outputs), t.schema.outputMisfits)
		maps.Copy(evidence, fitting(t.program, t.schema.inputMisfits))
		repairs = repair.Moves(t.ctx, t.subject(evidence))
	}
	// Here state is from an older release, so a higher version means that upstream has restarted its numbering.
	if t.isAhead() {
		relabel := rule.Rule{Kind: rule.SchemaVersion, Version: t.schemaVersion(t.urn.Type())}
		repairs = append(repairs, repair.Repair{Rule: relabel.If(rule.Condition{Test: rule.Newer})})
	}
	next := t
	if moved := t.withRules(t.urn.Type(), repair.Rules(repairs)); moved != nil {
		next = moved.try(t.stored, t.moved)
	}
	return append(repairs, repair.Find(t.ctx, next.subject(next.program)).Repairs...)
}

// fitting leaves out each property that holds a misfit.
func fitting(m resource.PropertyMap, misfits func(resource.PropertyMap) []pschema.Misfit) resource.PropertyMap {
	m = m.Copy()
	for _, misfit := range misfits(m) {
		delete(m, rule.Root(misfit.Path))
	}
	return m
}

func (t *trial) subject(program resource.PropertyMap) repair.Subject {
	p := t.newProcess()
	// Whether the provider accepts the values is no question for the search: they are made up, or have a finding.
	p.barrier.acceptsAllInputs = true
	// The requests were encoded here, so they can be decoded.
	proposal, _ := p.layer.Propose(t.checkRequest(t.stored.Inputs, program), t.diffRequest(t.stored.State, nil))
	proposal.Cloud.Forbidden = true
	return repair.Subject{
		Migrator: p.layer.Migrator, Proposal: proposal, New: repair.Release{Schema: t.spec}, Rises: true, Advisory: true,
	}
}

// inputsLeftBehind has each input follow its output, where an upgrader has moved that. Upgraders never see inputs.
func (t *trial) inputsLeftBehind(upgraded resource.PropertyMap) (repairs []repair.Repair) {
	for _, m := range t.schema.inputMisfits(t.program) {
		first := slices.Clone(m.Path)
		for i, step := range first {
			if step == rule.Wildcard {
				first[i] = 0
			}
		}
		last := len(first) - 1
		block, _ := value.Unwrap(value.Get(upgraded, first[:last]))
		fields, _ := block.V.(resource.PropertyMap)
		stored := value.Get(t.stored.Outputs, first)
		heirs := slices.DeleteFunc(fields.StableKeys(), func(key resource.PropertyKey) bool {
			before := value.Get(t.stored.Outputs, append(first[:last:last], string(key)))
			return value.IsBlank(stored) || !value.IsBlank(before) || !value.Equal(fields[key], stored)
		})
		if len(heirs) == 1 {
			move := rule.Renaming(m.Path, append(m.Path[:last:last], string(heirs[0]))).On(rule.Inputs)
			asStored := rule.Condition{Test: rule.Is, Path: m.Path, Type: value.TypeOf(m.Value)}
			repairs = append(repairs, repair.Repair{Rule: move.If(asStored)})
		}
	}
	return repairs
}

// textOf has a line for each rule.
func textOf(rules rule.Chain) string {
	var lines []string
	for _, r := range rules {
		lines = append(lines, ruletext.Flow(r))
	}
	return strings.Join(lines, "\n")
}
