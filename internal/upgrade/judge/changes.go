package judge

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/upgrade/repair"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// migration lists the changes to a resource's own state.
func (s *subject) migration() []plan.Change {
	if !s.migrates() {
		return nil
	}
	changes := slices.Concat(
		s.idChanges(),
		differences(plan.Inputs, s.Stored.Inputs, s.Planned.Inputs, s.sourceOf),
		differences(plan.Outputs, s.Stored.Outputs, s.markedOutputs(), s.sourceOf),
	)
	return slices.Concat(changes, s.secretOutputNames(), s.dependencyNames())
}

// differences has a change for each key that is not stored as it is planned. Marks and bookkeeping count.
func differences(
	field plan.Field, stored, planned resource.PropertyMap, sourceOf func(resource.PropertyKey) plan.Source,
) (changes []plan.Change) {
	keys := slices.Concat(stored.StableKeys(), planned.StableKeys())
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		from, wasThere := stored[key]
		to, stays := planned[key]
		if wasThere != stays || !to.DeepEquals(from) {
			changes = append(changes, plan.Change{Field: field, Key: key, From: from, To: to, Removes: !stays, Source: sourceOf(key)})
		}
	}
	return changes
}

func textChange(field plan.Field, from, to string, source plan.Source) plan.Change {
	return plan.Change{Field: field, From: resource.NewProperty(from), To: resource.NewProperty(to), Source: source}
}

func (s *subject) idChanges() []plan.Change {
	if !s.changesID() {
		return nil
	}
	source := plan.Upgrader
	if s.IDWasRead {
		source = plan.Read
	} else if s.Declared.ID != s.Stored.ID {
		source = plan.DeclaredRule
	}
	changes := []plan.Change{textChange(plan.ID, string(s.Stored.ID), string(s.Planned.ID), source)}
	// Without an importID the engine compares the `import` option with the ID, and replaces if they differ.
	if s.stored.ImportID == "" && s.NewState.ImportID != "" {
		changes = append(changes, textChange(plan.ImportID, "", string(s.NewState.ImportID), plan.Consequence))
	}
	return changes
}

// sourceOf is the last step that has touched a property.
func (s *subject) sourceOf(key resource.PropertyKey) plan.Source {
	differ := func(a, b migrate.State) bool {
		return !value.Equal(a.Inputs[key], b.Inputs[key]) || !value.Equal(a.Outputs[key], b.Outputs[key])
	}
	isGuess := func(r repair.Repair) bool {
		return r.Assumed && slices.ContainsFunc([]rule.Path{r.Rule.Path, r.Rule.To}, func(path rule.Path) bool {
			return len(path) > 0 && rule.Root(path) == key
		})
	}
	switch {
	case slices.Contains(s.Followed, key):
		return plan.Reference
	case slices.Contains(s.Unhashed, key):
		return plan.Hash
	case slices.Contains(s.Read, key):
		return plan.Read
	case differ(s.Declared, s.Ruled) && slices.ContainsFunc(s.Repairs, isGuess):
		return plan.Guess
	case differ(s.Declared, s.Ruled):
		return plan.Schema
	case differ(s.Stored, s.Declared):
		return plan.DeclaredRule
	}
	return plan.Upgrader
}

// markedOutputs applies additionalSecretOutputs to the plan, as the engine does to whatever it stores.
func (s *subject) markedOutputs() resource.PropertyMap {
	outputs := s.Planned.Outputs.Copy()
	for _, key := range slices.Concat(s.NewState.AdditionalSecretOutputs, s.secretOutputs()) {
		if v, has := outputs[key]; has && key != "id" && !v.IsSecret() {
			outputs[key] = resource.MakeSecret(v)
		}
	}
	return outputs
}

// secretOutputs is the stored additionalSecretOutputs, with the new names too. A refresh goes by that list.
func (s *subject) secretOutputs() []resource.PropertyKey {
	names := slices.Clone(s.stored.AdditionalSecretOutputs)
	for _, old := range s.stored.AdditionalSecretOutputs {
		for _, heir := range s.outputHeirs(old) {
			if !slices.Contains(names, heir) {
				names = append(names, heir)
			}
		}
	}
	return names
}

func (s *subject) secretOutputNames() []plan.Change {
	stored := s.stored.AdditionalSecretOutputs
	planned := s.secretOutputs()
	if slices.Equal(stored, planned) {
		return nil
	}
	return []plan.Change{{Field: plan.AdditionalSecretOutputs, From: listOf(stored), To: listOf(planned), Source: plan.Consequence}}
}

// dependencyNames moves the dependencies of an input to its new name, by which a replacement finds its dependents.
func (s *subject) dependencyNames() (changes []plan.Change) {
	stored := s.stored.PropertyDependencies
	for _, old := range slices.Sorted(maps.Keys(stored)) {
		now := rule.Root(s.newInputPath(rule.Path{string(old)}))
		if len(stored[old]) == 0 || s.Planned.Inputs.HasValue(old) || !s.Planned.Inputs.HasValue(now) || len(stored[now]) > 0 {
			continue
		}
		// The URNs are the program's, since a move may change those that are stored.
		urns := slices.DeleteFunc(slices.Clone(s.NewState.PropertyDependencies[now]), func(urn resource.URN) bool {
			return !slices.Contains(stored[old], urn)
		})
		if len(urns) == len(stored[old]) {
			changes = append(changes,
				plan.Change{Field: plan.PropertyDependencies, Key: old, From: listOf(stored[old]), Removes: true, Source: plan.Consequence},
				plan.Change{Field: plan.PropertyDependencies, Key: now, To: listOf(urns), Source: plan.Consequence},
			)
		}
	}
	return changes
}

func listOf[S ~string](texts []S) resource.PropertyValue {
	items := make([]resource.PropertyValue, len(texts))
	for i, text := range texts {
		items[i] = resource.NewProperty(string(text))
	}
	return resource.NewProperty(items)
}
