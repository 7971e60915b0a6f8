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
	before, after := map[resource.URN]string{}, map[resource.URN]string{}
	for _, s := range j.subjects {
		if s.isProvider() {
			before[s.OldState.URN], after[s.urn] = versionIn(s.OldState), versionIn(s.NewState)
		}
	}
	for _, s := range j.subjects {
		old, now := providerOf(s.stored), providerOf(s.NewState)
		if old == "" || now == "" {
			continue
		}
		change := ProviderChange{string(providers.GetProviderPackage(now.Type())), versionOf(old, before), versionOf(now, after)}
		if change.From != change.To && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b ProviderChange) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return changes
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
