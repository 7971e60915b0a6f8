package upgrade

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// programEdits lists the old names and forms that the program still has for a resource.
func (s *subject) programEdits() (edits []string) {
	if s.outcome == nil {
		return nil
	}
	ignored := map[resource.PropertyKey]bool{}
	for option, texts := range map[string][]string{
		"ignoreChanges": s.NewState.IgnoreChanges, "replaceOnChanges": s.NewState.ReplaceOnChanges,
	} {
		for _, text := range texts {
			path, err := resource.ParsePropertyPath(text)
			if err != nil || len(path) == 0 {
				continue
			}
			ignored[rule.Root(path)] = ignored[rule.Root(path)] || option == "ignoreChanges"
			if now := s.newInputPath(path); !slices.Equal(now, path) {
				edits = append(edits, fmt.Sprintf("%s has %s; write %s", option, text, value.PathString(now)))
			}
		}
	}
	for _, key := range s.Program.StableKeys() {
		path := rule.Path{string(key)}
		if now := s.newInputPath(path); !slices.Equal(now, path) && !ignored[key] {
			edits = append(edits, fmt.Sprintf("the program gives %s; write %s", key, value.PathString(now)))
		}
	}
	// An SDK drops an input that it no longer has, so the old name may never arrive.
	for _, key := range s.Stored.Inputs.StableKeys() {
		now := s.NewPath(rule.Path{string(key)})
		changes := s.Err == nil && slices.Contains(s.changedInputs(), rule.Root(now))
		if rule.Root(now) != key && changes && !s.Program.HasValue(key) && value.IsNull(value.Get(s.Program, now)) {
			edits = append(edits, fmt.Sprintf("the program no longer gives %s; if that is not meant, write %s",
				key, value.PathString(now)))
		}
	}
	for _, place := range s.OldIDsGiven() {
		edits = append(edits, fmt.Sprintf("the program gives %s an ID in its old form; use the resource's id", place))
	}
	slices.Sort(edits)
	return edits
}

// newInputPath also follows a name that an upgrader or the bridge has changed.
func (s *subject) newInputPath(path rule.Path) rule.Path {
	if now := s.NewPath(path); !slices.Equal(now, path) {
		return now
	}
	if heirs := s.heirs(rule.Root(path)); len(heirs) == 1 {
		return slices.Concat(rule.Path{string(heirs[0])}, path[1:])
	}
	return path
}

// heirs lists the outputs that now hold what a stored one did, if that is gone.
func (s *subject) heirs(old resource.PropertyKey) (heirs []resource.PropertyKey) {
	stored, planned := s.Stored.Outputs, s.plan.State.Outputs
	if s.Err != nil || value.IsBlank(stored[old]) || !value.IsBlank(planned[old]) || bridgestate.IsReserved(old) {
		return nil
	}
	var marked []resource.PropertyKey
	for _, key := range value.ChangedKeys(stored, planned) {
		related := bridgestate.IsPluralOf(string(key), string(old)) || bridgestate.IsPluralOf(string(old), string(key))
		if related || value.Equal(planned[key], stored[old]) {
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
func (s *subject) exposedSecret() (old resource.PropertyKey, heirs []resource.PropertyKey) {
	listed := s.NewState.AdditionalSecretOutputs
	for _, old := range listed {
		heirs := s.heirs(old)
		if now := rule.Root(s.NewOutputPath(rule.Path{string(old)})); now != old {
			heirs = []resource.PropertyKey{now}
		}
		isListed := func(key resource.PropertyKey) bool { return slices.Contains(listed, key) }
		if len(heirs) > 0 && !slices.ContainsFunc(heirs, isListed) {
			return old, heirs
		}
	}
	return "", nil
}

// markSecretOutputs applies additionalSecretOutputs to the plan, as the engine does to whatever it stores.
func (s *subject) markSecretOutputs() {
	if s.outcome == nil || s.Err != nil {
		return
	}
	outputs := s.plan.State.Outputs.Copy()
	for _, key := range s.NewState.AdditionalSecretOutputs {
		if v, has := outputs[key]; has && key != "id" && !v.IsSecret() {
			outputs[key] = resource.MakeSecret(v)
		}
	}
	s.plan.State.Outputs = outputs
}
