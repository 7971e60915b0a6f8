package observed

import (
	"cmp"
	"encoding/base64"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/tidwall/gjson"

	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/value"
)

// VersionKey is the input of a provider that pins its version.
const VersionKey = "version"

// PluginKeys are the inputs of a provider that say which plugin it is. Older engines had the last two at the top.
var PluginKeys = []resource.PropertyKey{VersionKey, pulumicli.InternalKey, "pluginDownloadURL", "pluginChecksums"}

// VersionIn is that of a provider's package; empty if the program does not pin it. For an explicit provider of the
// dynamic bridge the input `version` may be the bridge's, so that goes by the parameterization.
func VersionIn(inputs resource.PropertyMap) string {
	encoded, _ := value.Get(inputs, resource.PropertyPath{pulumicli.InternalKey, "parameterization"}).V.(string)
	parameter, _ := base64.StdEncoding.DecodeString(encoded) // what cannot be read names no version
	version, _ := inputs[VersionKey].V.(string)
	return cmp.Or(gjson.GetBytes(parameter, "remote.version").Str, version)
}

// IsBelow is false unless both are versions.
func IsBelow(a, b string) bool {
	low, lowErr := semver.ParseTolerant(a)
	high, highErr := semver.ParseTolerant(b)
	return lowErr == nil && highErr == nil && low.LT(high)
}

// ProviderOf is empty for a resource that has none.
func ProviderOf(r apitype.ResourceV3) resource.URN {
	ref, err := providers.ParseReference(r.Provider)
	if err != nil {
		return ""
	}
	return ref.URN()
}

// ConfigIn is a provider's inputs, without those that are the engine's.
func ConfigIn(inputs resource.PropertyMap) resource.PropertyMap {
	config := inputs.Copy()
	for _, key := range PluginKeys {
		delete(config, key)
	}
	return config
}
