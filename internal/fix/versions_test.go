package fix

import (
	"testing"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func pluginAt(name, version string) (pkg workspace.PackageDescriptor) {
	parsed := semver.MustParse(version)
	pkg.Name = name
	pkg.Version = &parsed
	return pkg
}

func TestFromNeedsOneHigherVersionInTheProgram(t *testing.T) {
	from := []Release{{"aws", semver.MustParse("6.0.0")}}
	for want, used := range map[string][]workspace.PackageDescriptor{
		"no version of aws is found":    {pluginAt("tls", "7.0.0")},
		"which is not above 6.0.0":      {pluginAt("aws", "6.0.0")},
		"uses both aws 7.0.0 and 6.0.0": {pluginAt("aws", "7.0.0"), pluginAt("aws", "6.0.0")},
	} {
		_, err := hopsFrom(from, used)
		assert.ErrorContains(t, err, want)
	}
}

func TestFromReachesTheParameterOfADynamicBridge(t *testing.T) {
	bridged := pluginAt("terraform-provider", "1.0.0")
	bridged.Parameterization = &workspace.Parameterization{
		Name: "aws", Version: semver.MustParse("6.46.0"), Value: []byte(`{"remote":{"version":"6.46.0"}}`),
	}
	hops, err := hopsFrom([]Release{{"aws", semver.MustParse("5.100.0")}}, []workspace.PackageDescriptor{bridged})
	require.NoError(t, err)
	assert.Equal(t, "1.0.0", hops[0].oldPkg.Version.String())
	assert.JSONEq(t, `{"remote":{"version":"5.100.0"}}`, string(hops[0].oldPkg.Parameterization.Value))
	assert.Equal(t, bridged, hops[0].newPkg)
}
