package judge

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// blocker is nil for a resource that does not block the upgrade.
func (j *judge) blocker(s *subject) plan.Cause {
	if cause := cmp.Or(j.byOwnMigration(s), j.byChangedID(s)); cause != nil {
		return cause
	}
	switch {
	case s.Op == apitype.OpDelete && providers.IsDefaultProvider(s.urn):
		return nil
	case s.Op == apitype.OpDelete && j.isMadeLater(s):
		return plan.NotKnownYet{WaitsFor: j.changing(s.OldState.Dependencies)}
	case s.Op == apitype.OpDelete:
		return cmp.Or[plan.Cause](j.split(s), plan.Deleted{})
	case s.failed():
		return plan.Fails{Message: s.Failure}
	case s.isReplaced() && (s.Outcome == nil || len(s.Orphans) == 0):
		return cmp.Or[plan.Cause](j.unknownInput(s), j.replacement(s))
	case j.isUnjudged(s) && j.changesVersion(s):
		return plan.UnknownConfig{Provider: observed.ProviderOf(s.NewState)}
	case s.Outcome == nil || j.Allowed.Has(s.urn):
		return nil
	case s.WithoutShim != "":
		return plan.NeedsShim{Without: s.WithoutShim}
	case len(s.Orphans) > 0:
		return plan.Orphaned{Orphans: s.Orphans}
	}
	return s.exposedSecret()
}

// isUnjudged matches a stored resource that its provider was not asked about, for lack of config.
func (j *judge) isUnjudged(s *subject) bool {
	provider := j.Preview.Providers[observed.ProviderOf(s.NewState)]
	return s.Outcome == nil && s.stored.URN != "" && !s.NewState.External && provider != nil && provider.HasUnknown
}

// isMadeLater matches a resource that the program has as long as nothing changes. It is made in an `apply`.
func (sc *scene) isMadeLater(s *subject) bool {
	if sc.After == nil {
		return false
	}
	_, isDeclared := sc.After.Inputs[s.urn]
	return isDeclared
}

// unknownInput is nil unless all that replaces a resource is inputs that the preview does not know.
func (j *judge) unknownInput(s *subject) plan.Cause {
	if s.Outcome == nil || len(s.Replacing) == 0 {
		return nil
	}
	inputs := value.Roots(s.Replacing)
	if slices.ContainsFunc(inputs, func(key resource.PropertyKey) bool { return !s.Program[key].ContainsUnknowns() }) {
		return nil
	}
	return plan.NotKnownYet{Input: inputs[0], WaitsFor: j.changing(s.NewState.PropertyDependencies[inputs[0]])}
}

// changing lists the nearest of some resources and their ancestors that has a real change. If none has, it lists all
// that are updated.
func (j *judge) changing(urns []resource.URN) (found []resource.URN) {
	for _, s := range j.ancestors(urns) {
		if s.isUpdated() || s.Op == apitype.OpCreate {
			return []resource.URN{s.urn}
		}
	}
	for _, s := range j.subjects {
		if s.isUpdated() {
			found = append(found, s.urn)
		}
	}
	return found
}
