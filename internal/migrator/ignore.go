package migrator

import (
	"context"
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

func (p ignoredPaths) covers(path rule.Path) bool {
	return slices.ContainsFunc(p.all, func(outer rule.Path) bool { return rule.Within(path, outer) })
}

// ignoredOutputs picks the stored outputs that ignoreChanges names.
func ignoredOutputs(r Resource) (picked resource.PropertyMap) {
	for _, text := range r.IgnoreChanges {
		path, _ := resource.ParsePropertyPath(text) // the provider reports one that is malformed
		if v := r.Outputs[rule.Root(path)]; !value.IsNull(v) {
			if picked == nil {
				picked = resource.PropertyMap{}
			}
			picked[rule.Root(path)] = v
		}
	}
	return picked
}

// followIgnored translates ignoreChanges.
func followIgnored(ctx context.Context, m Migration) (Migration, error) {
	var ignored ignoredPaths
	var texts []string
	for _, text := range m.Given.IgnoreChanges {
		path, err := resource.ParsePropertyPath(text)
		if err != nil || len(path) == 0 {
			texts = append(texts, text)
			continue
		}
		for _, now := range m.inputRules.Follow(path, m.ruledInputs.Changes) {
			isRenamed := !slices.Equal(now, path)
			spelling := text
			if isRenamed {
				spelling = value.PathString(now)
				m.Emit(ctx, operation.IgnoredPathMoved{Old: text, New: spelling})
			}
			texts = append(texts, spelling)
			ignored.all = append(ignored.all, now)
			if isRenamed || m.inputRules.Touched(now, m.ruledInputs.Changes) || m.wasUpgraded(rule.Root(now)) {
				ignored.moved = append(ignored.moved, now)
			}
		}
	}
	m.ignored = ignored
	m.Now.IgnoreChanges = texts
	return m, nil
}

// restoreIgnored does for moved paths what the engine has done for the others: it gives the new inputs
// the stored value.
func restoreIgnored(_ context.Context, m Migration) (Migration, error) {
	if len(m.ignored.moved) == 0 || m.Now.News == nil {
		return m, nil
	}
	// Upgraders never see inputs, so only the outputs know a value that one of them moved.
	source := value.Clone(m.Now.Inputs)
	for _, path := range m.ignored.moved {
		key := rule.Root(path)
		if source != nil && m.wasUpgraded(key) && value.IsNull(source[key]) && holdsMovedInput(m, key) {
			source[key] = m.Now.Outputs[key]
		}
	}
	m.Now.News = value.Clone(m.Now.News)
	for _, path := range m.ignored.moved {
		if !path.Reset(source, m.Now.News) {
			m.ignored.notRestored = append(m.ignored.notRestored, path)
		}
	}
	return m, nil
}
