package linking

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
)

func TestConfigRulesReachAProviderThatHasCheckConfig2(t *testing.T) {
	t.Parallel()
	binary := filepath.Join(toolchain.Bin, "tools", "pulumi-resource-sites")
	build := exec.Command("go", "build", "-ldflags", "-s -w", "-o", binary, "./cmd/pulumi-resource-sites")
	build.Dir = "../../newest"
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)

	for _, adoption := range []string{"", "wrap", "intercept"} {
		for _, both := range []string{"", "true"} {
			t.Run("shim="+adoption+",both="+both, func(t *testing.T) {
				t.Parallel()
				s := newStack(t)
				require.NoError(t, s.InstallBinary("sites", "2.0.0", binary, "SITES_SHIM="+adoption, "SITES_BOTH="+both))
				preview := func(zone string) engine.Result {
					sites := engine.Resource{Type: "pulumi:providers:sites", Properties: engine.Map{"zone": zone}}
					require.NoError(t, s.Write(engine.Program{Release: "2.0.0"}.With("main", sites)))
					return run(t, s, "preview")
				}
				if adoption == "" {
					assert.Contains(t, preview("north").Output, `main has no region ""`)
					return
				}
				valid := preview("north")
				assert.False(t, valid.Failed, valid.Output)
				assert.Contains(t, preview("south").Output, `main has no region "south"`)
			})
		}
	}
}
