package upgrade

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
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
	old, now := providerOf(s.stored), providerOf(s.NewState)
	if old == "" || now == "" {
		return ProviderChange{}
	}
	name := string(providers.GetProviderPackage(now.Type()))
	return ProviderChange{name, versionOf(old, j.oldVersions), versionOf(now, j.newVersions)}
}

func (j *judge) changesVersion(s *subject) bool {
	change := j.providerChange(s)
	return change.From != change.To
}

func (j *judge) findVersions() {
	j.oldVersions, j.newVersions = map[resource.URN]string{}, map[resource.URN]string{}
	for _, s := range j.subjects {
		if s.isProvider() {
			j.oldVersions[s.OldState.URN], j.newVersions[s.urn] = versionIn(s.OldState), versionIn(s.NewState)
		}
	}
}

func versionIn(provider apitype.ResourceV3) string {
	version, _ := provider.Inputs["version"].(string)
	return version
}

var versionInName = regexp.MustCompile(`^default_(\d+)_(\d+)_(\d+)`)

// versionOf goes by name for a default provider, which a preview does not show.
func versionOf(provider resource.URN, explicit map[resource.URN]string) string {
	if parts := versionInName.FindStringSubmatch(provider.Name()); parts != nil {
		return strings.Join(parts[1:], ".")
	}
	if version := explicit[provider]; version != "" {
		return version
	}
	return "unpinned"
}
