package linking

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPackageSDKv2AddsATenthAtMost(t *testing.T) {
	t.Parallel()
	size := func(command string) float64 {
		path, err := toolchain.Build("./cmd/small/" + command)
		require.NoError(t, err)
		version, err := exec.Command(path, "-version").Output()
		require.NoError(t, err)
		require.Equal(t, "1.0.0\n", string(version))
		info, err := os.Stat(path)
		require.NoError(t, err)
		return float64(info.Size())
	}
	bare, linked := size("bare"), size("sdkv2")
	t.Logf("%.1f MB, and %.3f times that with the shim", bare/1e6, linked/bare)
	assert.LessOrEqual(t, linked/bare, 1.10)
}

func TestPackageSDKv2LinksNeitherTheFrameworkNorTfgen(t *testing.T) {
	t.Parallel()
	pattern := regexp.MustCompile(`(?m)^.*(terraform-plugin-framework|/tfgen|/pkg/pf).*$`)
	heavy := func(pkg string) []string {
		dependencies, err := exec.Command("go", "list", "-deps", "github.com/stateshim/stateshim/"+pkg).Output()
		require.NoError(t, err)
		return pattern.FindAllString(string(dependencies), -1)
	}
	assert.Empty(t, heavy("provider/sdkv2"))
	assert.NotEmpty(t, heavy("provider"), "the search finds nothing")
}
