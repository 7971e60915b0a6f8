package judge

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

func (j *judge) replacement(s *subject) plan.Replaced {
	switch {
	case s.isProvider():
		return plan.Replaced{Why: plan.ByOwnConfig, Keys: s.ReplaceReasons}
	case s.isReplacedByItsProvider():
		return plan.Replaced{Why: plan.ByExplicitProvider}
	case slices.Contains(s.ReplaceReasons, "provider"):
		provider := cmp.Or(j.Preview.Providers[observed.ProviderOf(s.NewState)], &observed.Provider{})
		return plan.Replaced{Why: plan.ByProvider, Keys: provider.Replacing}
	case s.stored.Taint:
		return plan.Replaced{Why: plan.ByTaint}
	case s.stored.PendingReplacement || s.Op == apitype.OpDeleteReplaced:
		return plan.Replaced{Why: plan.ByEarlierUpdate}
	case s.takesAnotherObject():
		return plan.Replaced{Why: plan.ByAnotherObject}
	case !reflect.DeepEqual(s.OldState.ReplacementTrigger, s.NewState.ReplacementTrigger):
		return plan.Replaced{Why: plan.ByTrigger}
	case s.Outcome == nil:
		return plan.Replaced{Why: plan.ByEngine, Keys: s.ReplaceReasons}
	}
	why, paths := plan.ByInputs, s.Replacing
	if len(paths) == 0 {
		why, paths = plan.ByOption, s.Differing
	}
	isOutput := func(key resource.PropertyKey) bool { return slices.Contains(s.OutputOnly, key) }
	return plan.Replaced{
		Why: why, Diff: s.diff(paths), Source: j.inputSource(s, value.Roots(paths)),
		OutputOnly: len(paths) > 0 && len(slices.DeleteFunc(value.Roots(paths), isOutput)) == 0,
		Behind:     slices.DeleteFunc(value.Roots(s.Differing), isOutput),
	}
}

// isReplacedByItsProvider matches an explicit provider that is replaced, and its resources. They cannot be left as
// stored, since they share its entry with all else that it serves.
func (s *subject) isReplacedByItsProvider() bool {
	provider := observed.ProviderOf(s.NewState)
	ofExplicit := provider != "" && !providers.IsDefaultProvider(provider) && provider == observed.ProviderOf(s.stored.ResourceV3)
	return s.isReplaced() && (s.isProvider() || ofExplicit && slices.Contains(s.ReplaceReasons, "provider"))
}

// takesAnotherObject follows the engine's test for a lookup or an import that replaces.
func (s *subject) takesAnotherObject() bool {
	imported := s.NewState.ImportID
	return s.NewState.External || imported != "" && imported != cmp.Or(s.stored.ImportID, s.stored.ID)
}

// inputSource finds an input that changes because an output of another resource does. It is nil if none does.
func (j *judge) inputSource(s *subject, inputs []resource.PropertyKey) *plan.InputSource {
	for _, input := range inputs {
		for _, urn := range s.NewState.PropertyDependencies[input] {
			o := j.Preview.Outcomes[urn]
			if o == nil || o.Failure != "" {
				continue
			}
			source := &plan.InputSource{Input: input, Of: urn}
			for _, output := range value.ChangedKeys(o.Stored.Outputs, o.Planned.Outputs) {
				if value.Equal(o.Stored.Outputs[output], s.Migrated.Inputs[input]) && value.Equal(o.Planned.Outputs[output], s.Program[input]) {
					if label, _ := bridgestate.Version(o.Ruled.Outputs); label == 0 {
						source.Label = o.SchemaVersion
					}
					source.Output = output
					return source
				}
			}
		}
	}
	return nil
}
