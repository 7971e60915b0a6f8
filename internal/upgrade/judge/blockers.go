package judge

import (
	"cmp"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"

	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// blocker is nil for a resource that does not block the upgrade.
func (j *judge) blocker(s *subject) plan.Cause {
	if cause := cmp.Or(j.byOwnMigration(s), j.byChangedID(s)); cause != nil {
		return cause
	}
	switch {
	case s.Op == apitype.OpDelete && providers.IsDefaultProvider(s.urn):
		return nil
	case s.Op == apitype.OpDelete:
		return plan.Deleted{}
	case s.failed():
		return plan.Fails{Message: s.Failure}
	case s.isReplaced():
		return j.replacement(s)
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
