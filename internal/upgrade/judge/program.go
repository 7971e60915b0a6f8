package judge

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// programEdits lists the old names and forms that the program still has for a resource.
func (s *subject) programEdits() (edits []plan.Edit) {
	if s.Outcome == nil {
		return nil
	}
	ignored := map[resource.PropertyKey]bool{}
	inOption := func(option string, texts []string) {
		for _, text := range texts {
			path, err := resource.ParsePropertyPath(text)
			if err != nil || len(path) == 0 {
				continue
			}
			ignored[rule.Root(path)] = ignored[rule.Root(path)] || option == "ignoreChanges"
			if now := s.newInputPath(path); !slices.Equal(now, path) {
				edits = append(edits, plan.Edit{Kind: plan.InOption, Option: option, Old: text, New: value.PathString(now)})
			}
		}
	}
	inOption("ignoreChanges", s.NewState.IgnoreChanges)
	inOption("replaceOnChanges", s.NewState.ReplaceOnChanges)
	for _, key := range s.Program.StableKeys() {
		path := rule.Path{string(key)}
		if now := s.newInputPath(path); !slices.Equal(now, path) && !ignored[key] {
			edits = append(edits, plan.Edit{Kind: plan.OldName, Old: string(key), New: value.PathString(now)})
		}
	}
	// An SDK drops an input that it no longer has, so the old name may never arrive.
	for _, key := range s.Stored.Inputs.StableKeys() {
		now := s.ruledPath(rule.Path{string(key)})
		changes := slices.Contains(value.Roots(s.Differing), rule.Root(now))
		if rule.Root(now) != key && changes && !s.Program.HasValue(key) && value.IsNull(value.Get(s.Program, now)) {
			edits = append(edits, plan.Edit{
				Kind: plan.NoLongerGiven, Old: string(key), New: value.PathString(now), Value: value.Get(s.Ruled.Inputs, now),
			})
		}
	}
	for _, o := range s.Orphans {
		edit := plan.Edit{
			Kind: plan.NoLongerGiven, Old: value.PathString(o.From), New: value.PathString(o.To),
			Value: value.Get(s.Migrated.Outputs, o.To),
		}
		if !slices.ContainsFunc(edits, func(have plan.Edit) bool { return have.Old == edit.Old }) {
			edits = append(edits, edit)
		}
	}
	for _, place := range s.OldIDs {
		edits = append(edits, plan.Edit{Kind: plan.OldID, Old: place})
	}
	return edits
}

// ruledPath is where the rules take an input.
func (s *subject) ruledPath(path rule.Path) rule.Path {
	if now, err := resource.ParsePropertyPath(s.NewPaths[value.PathString(path)]); err == nil && len(now) > 0 {
		return now
	}
	return path
}

// newInputPath also follows a name that an upgrader or the bridge has changed.
func (s *subject) newInputPath(path rule.Path) rule.Path {
	if now := s.ruledPath(path); !slices.Equal(now, path) {
		return now
	}
	if heirs := s.heirs(rule.Root(path)); len(heirs) == 1 {
		return slices.Concat(rule.Path{string(heirs[0])}, path[1:])
	}
	return path
}

// outputHeirs lists the new names of an output that an option has.
func (s *subject) outputHeirs(old resource.PropertyKey) []resource.PropertyKey {
	if now, isRuled := s.NewOutputs[old]; isRuled {
		return []resource.PropertyKey{now}
	}
	return s.heirs(old)
}

// heirs lists the outputs that now hold what a stored one did, if that is gone.
func (s *subject) heirs(old resource.PropertyKey) (heirs []resource.PropertyKey) {
	stored, planned := s.Stored.Outputs, s.Planned.Outputs
	if s.failed() || value.IsBlank(stored[old]) || !value.IsBlank(planned[old]) || bridgestate.IsReserved(old) {
		return nil
	}
	var marked []resource.PropertyKey
	moves := value.Moves(resource.PropertyMap{old: stored[old]}, planned)
	for _, key := range value.ChangedKeys(stored, planned) {
		related := bridgestate.IsPluralOf(string(key), string(old)) || bridgestate.IsPluralOf(string(old), string(key))
		if related || slices.Contains(moves, value.Move{From: old, To: key}) {
			heirs = append(heirs, key)
		} else if planned[key].ContainsSecrets() && stored[old].ContainsSecrets() {
			marked = append(marked, key)
		}
	}
	if heirs == nil {
		return marked
	}
	return heirs
}

// exposedSecret finds a name in additionalSecretOutputs whose value has moved to names that are not there.
func (s *subject) exposedSecret() plan.Cause {
	listed := s.NewState.AdditionalSecretOutputs
	isListed := func(key resource.PropertyKey) bool { return slices.Contains(listed, key) }
	for _, old := range listed {
		if heirs := s.outputHeirs(old); len(heirs) > 0 && !slices.ContainsFunc(heirs, isListed) {
			return plan.ExposesSecret{Old: old, Heirs: heirs}
		}
	}
	return nil
}
