package shim

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// defaultedPassphrase leaves `number` to its default. The SDKv2 bridge stores that among the inputs, and the Plugin
// Framework's does not.
func defaultedPassphrase(release acme.Release) engine.Program {
	p := only(programs.Ruled(release), "passphrase")
	return p.With("passphrase", programs.Resource("passphrase", engine.Map{"name": "main"})).
		WithOption("replaceOnChanges", []string{"*"}, "passphrase")
}

func TestStateOnlyUpdateShowsNoChangedInput(t *testing.T) {
	t.Parallel()
	stateshim := toolchain.Stateshim
	rules, err := filepath.Abs("../../internal/provider/acme/rules.yaml")
	require.NoError(t, err)
	// The two ways in which the engine shows an input as changed: in a row of the summary, and with --diff.
	changedInput := regexp.MustCompile(`(?m)diff: .*number|^\s+[-+~] number\s*:`)

	old := deployed(defaultedPassphrase)
	ported := acme.Plugin{Kind: acme.Framework, Release: acme.New}
	parallel(t, "bare", func(t *testing.T) {
		assert.Contains(t, old.upgrade(t, ported).run("preview").Changes()["passphrase"], "replace")
	})
	for _, cli := range []engine.CLI{engine.Current, engine.Oldest} {
		for _, linked := range []bool{true, false} {
			parallel(t, string(cli)+map[bool]string{true: "/linked", false: "/run"}[linked], func(t *testing.T) {
				plugin := ported
				plugin.Shim, plugin.Rules = linked, linked
				s := old.upgrade(t, plugin)
				require.Contains(t, s.export().Resource("passphrase").Inputs, "number")
				s.CLI = cli
				if !linked {
					s.Wrapper = []string{stateshim, "run", "--rules", rules, "--"}
				}
				for _, args := range [][]string{{"preview"}, {"preview", "--diff"}, {"up", "--skip-preview"}} {
					result := s.run(args...)
					assertStateOnly(t, result, "passphrase")
					assert.NotContains(t, result.Step("passphrase").Inputs, "number")
					assert.NotRegexp(t, changedInput, result.Output)
				}
				s.assertSettled()
			})
		}
	}
}
