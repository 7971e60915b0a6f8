package judge

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"

	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// versionChanges lists the versions that resources go from and to.
func (j *judge) versionChanges() (changes []plan.VersionChange) {
	for _, s := range j.subjects {
		if change := j.versionChange(s); change.From != change.To && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b plan.VersionChange) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	return changes
}

// versionChange is the zero value for a resource that is created or deleted, or has no provider.
func (j *judge) versionChange(s *subject) plan.VersionChange {
	old := j.entries[observed.ProviderOf(s.stored.ResourceV3)]
	urn := observed.ProviderOf(s.NewState)
	now := j.Preview.Providers[urn]
	if old.URN == "" || now == nil || now.Inputs == nil {
		return plan.VersionChange{}
	}
	return plan.VersionChange{
		Name: string(providers.GetProviderPackage(urn.Type())),
		From: observed.VersionIn(old.Values.Inputs), To: observed.VersionIn(now.Inputs),
	}
}

func (j *judge) changesVersion(s *subject) bool {
	change := j.versionChange(s)
	return change.From != change.To
}

// staysInPackage is false for a resource that moves to another provider's type, whose versions are its own.
func (j *judge) staysInPackage(s *subject) bool {
	return j.entries[observed.ProviderOf(s.stored.ResourceV3)].Type == observed.ProviderOf(s.NewState).Type()
}
