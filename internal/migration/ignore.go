package migration

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// ignoredPaths is a resource's ignoreChanges, in the new names.
type ignoredPaths struct {
	all []rule.Path
	// moved is those that the engine could not apply as the program meant, because the value moved.
	moved []rule.Path
	// notRestored is those of moved whose stored value has no place in the new inputs.
	notRestored []rule.Path
}

// ignoredOutputs picks the stored outputs that ignoreChanges names.
func (s *step) ignoredOutputs() (picked resource.PropertyMap) {
	for _, text := range s.given.ignoreChanges {
		path, _ := resource.ParsePropertyPath(text) // the provider reports one that is malformed
		if v := s.given.outputs[rule.Root(path)]; !value.IsNull(v) {
			if picked == nil {
				picked = resource.PropertyMap{}
			}
			picked[rule.Root(path)] = v
		}
	}
	return picked
}

// followIgnored translates ignoreChanges.
func (s *step) followIgnored() error {
	var texts []string
	for _, text := range s.given.ignoreChanges {
		path, err := resource.ParsePropertyPath(text)
		if err != nil || len(path) == 0 {
			texts = append(texts, text)
			continue
		}
		for _, now := range s.inputRules.Follow(path, s.ruledInputs.Changes) {
			s.ignored.all = append(s.ignored.all, now)
			spelling, moved := text, s.inputRules.Touched(now, s.ruledInputs.Changes) || s.wasUpgraded(rule.Root(now))
			if !slices.Equal(now, path) {
				spelling, moved = value.PathString(now), true
				s.emit(operation.IgnoredPathMoved{Old: text, New: spelling})
			}
			texts = append(texts, spelling)
			if moved {
				s.ignored.moved = append(s.ignored.moved, now)
			}
		}
	}
	s.now.ignoreChanges = texts
	return nil
}

func (s *step) wasUpgraded(key resource.PropertyKey) bool {
	return slices.Contains(s.migration.Upgraded, key)
}

// restoreIgnored does for moved paths what the engine has done for the others: it gives the new inputs
// the stored value.
func (s *step) restoreIgnored() error {
	if len(s.ignored.moved) == 0 || s.now.news == nil {
		return nil
	}
	// Upgraders never see inputs, so only the outputs know a value that one of them moved.
	source := value.Clone(s.now.inputs)
	for _, path := range s.ignored.moved {
		key := rule.Root(path)
		if source != nil && s.wasUpgraded(key) && value.IsNull(source[key]) && s.wasInput(s.now.outputs[key]) {
			source[key] = s.now.outputs[key]
		}
	}
	s.now.news = value.Clone(s.now.news)
	for _, path := range s.ignored.moved {
		if !path.Reset(source, s.now.news) {
			s.ignored.notRestored = append(s.ignored.notRestored, path)
		}
	}
	return nil
}
