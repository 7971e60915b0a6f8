package judge

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/upgrade/repair"
	"github.com/stateshim/stateshim/internal/value"
)

func (j *judge) note(n plan.Note) { j.plan.Notes = append(j.plan.Notes, n) }

// noteSearch records the repairs, also those of a resource that they were not enough for.
func (j *judge) noteSearch(s *subject) {
	if s.Outcome == nil {
		return
	}
	s.part.Type = s.Type
	s.part.Version = j.versionChange(s).To
	s.part.Repairs = s.Repairs
	if s.RulesFallShort {
		s.part.Unsavable = plan.RulesFallShort
	}
	if s.NoObject {
		j.note(plan.Note{URN: s.urn, Kind: plan.NoObject})
	}
	if len(s.Overwritten) > 0 {
		j.note(plan.Note{URN: s.urn, Kind: plan.Overwritten, Keys: s.Overwritten, Version: s.SchemaVersion})
	}
}

func (j *judge) noteAdvice(s *subject) {
	if j.isUnjudged(s) {
		j.note(plan.Note{URN: observed.ProviderOf(s.NewState), Kind: plan.Unconfigured})
	} else if s.Outcome != nil {
		for _, warning := range s.Warnings {
			j.note(plan.Note{URN: s.urn, Kind: plan.Warning, Text: warning})
		}
	}
}

func (j *judge) noteStack() {
	for _, name := range j.Allowed.Unmatched {
		if !slices.ContainsFunc(j.subjects, func(s *subject) bool { return s.urn.Name() == name }) {
			j.note(plan.Note{Kind: plan.NoSuchName, Text: name})
		}
	}
	j.noteIdleAdoptions()
	for _, warning := range j.Preview.Warnings {
		j.note(plan.Note{Kind: plan.Warning, Text: warning})
	}
	for _, other := range j.Others {
		j.note(plan.Note{Kind: plan.ReadsStack, Text: other.Name, Keys: other.Outputs.StableKeys()})
	}
	if !j.Preview.Failed || !j.plan.IsBlocked() {
		return
	}
	known := map[resource.URN]bool{}
	for _, s := range j.subjects {
		known[s.urn] = s.part.Verdict != plan.Settled || j.blockedBy[s.urn] != ""
	}
	if others := j.Preview.ReasonBut(known); others != "" {
		j.note(plan.Note{Kind: plan.EndedEarly, Text: others})
	}
}

// vetSharedRules looks for a resource that a rule file would harm, since that gives it the rules of all its type.
func (j *judge) vetSharedRules() {
	byType := map[tokens.Type][][]repair.Repair{}
	for _, s := range j.subjects {
		if len(s.part.Repairs) > 0 {
			byType[s.Type] = append(byType[s.Type], s.Repairs)
		}
	}
	shared := map[tokens.Type]rule.Chain{}
	for token, chains := range byType {
		shared[token] = repair.Rules(plan.Merge(chains, func(a, b repair.Repair) bool {
			return ruletext.Flow(a.Rule) == ruletext.Flow(b.Rule)
		}))
	}
	for _, s := range j.subjects {
		if s.Outcome == nil || s.failed() || shared[s.Type] == nil || s.part.Unsavable != plan.Savable {
			continue
		}
		in, out, err := shared[s.Type].ApplyBoth(s.Declared.Inputs, s.Declared.Outputs, rule.Context{ID: string(s.Declared.ID)})
		changed := slices.Concat(value.ChangedKeys(in.Properties, s.Ruled.Inputs), value.ChangedKeys(out.Properties, s.Ruled.Outputs))
		if err != nil || len(changed) > 0 {
			s.part.Unsavable = plan.HarmedByOthersRules
		}
	}
}

// noteIdleAdoptions finds a misspelt name. An entry that was applied earlier still matches its resource.
func (j *judge) noteIdleAdoptions() {
	if j.Moves == nil || j.Preview.Failed {
		return
	}
	for _, entry := range j.Moves.Adoptions {
		alone := &moves.Set{Adoptions: []moves.Adoption{entry}}
		matches := func(s *subject) bool {
			_, found := alone.AdoptionOf(s.urn)
			return found
		}
		if !entry.Regex && !slices.ContainsFunc(j.subjects, matches) {
			j.note(plan.Note{Kind: plan.NothingToAdopt, Text: entry.Name})
		}
	}
}
