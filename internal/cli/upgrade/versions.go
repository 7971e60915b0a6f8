package upgrade

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/value"
)

// providerChanges lists the versions that resources go from and to.
func (j *judge) providerChanges() (changes []ProviderChange) {
	for _, s := range j.subjects {
		if change := j.providerChange(s); change.From != change.To && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b ProviderChange) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return changes
}

// providerChange is the zero value for a resource that is created or deleted, or has no provider.
func (j *judge) providerChange(s *subject) ProviderChange {
	old, now := j.origins.providers[providerOf(s.stored)], providerOf(s.NewState)
	if old == nil || j.providerInputs[now] == nil {
		return ProviderChange{}
	}
	const unpinned = "unpinned"
	return ProviderChange{
		Name: string(providers.GetProviderPackage(now.Type())),
		From: cmp.Or(versionIn(old.inputs), unpinned), To: cmp.Or(versionIn(j.providerInputs[now]), unpinned),
	}
}

func (j *judge) changesVersion(s *subject) bool {
	change := j.providerChange(s)
	return change.From != change.To
}

// misplacedProviders lists the stored providers that have the program's `version`, and would load another plugin.
func (p *preview) misplacedProviders() (urns []resource.URN) {
	for _, urn := range slices.Sorted(maps.Keys(p.providerInputs)) {
		stored, now := p.origins.providers[urn], p.providerInputs[urn]
		if stored == nil || !value.Equal(stored.inputs["version"], now["version"]) {
			continue
		}
		old, wanted := stored.inputs[pulumicli.InternalKey], now[pulumicli.InternalKey]
		if !value.IsBlank(wanted) && !value.Equal(old, wanted) {
			urns = append(urns, urn)
		}
	}
	return urns
}
