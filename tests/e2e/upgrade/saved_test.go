package upgrade

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

func TestSavedRules(t *testing.T) {
	t.Parallel()
	all := unaidedStack{"app": accessApp, "ca": mount, "nonce": nonce}
	old := newStack(t, engine.Current, unaidedPlugin).up(all.program(acme.Old)).write(all.program(acme.New))
	require.True(t, old.run("preview").Failed)
	path := filepath.Join(t.TempDir(), "fix.yaml")
	require.NotEmpty(t, old.upgrade("--dry-run", "--save-rules", path).Repairs)
	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	t.Log(string(saved))
	for _, value := range []string{"p1", "pki"} {
		assert.NotContains(t, string(saved), value)
	}

	old.each("leave nothing to find in another stack", func(t *testing.T, s stack) {
		assert.Empty(t, s.upgrades("--rules", path).Repairs)
		s.assertSettled()
	})
	old.each("work in a linked provider", func(t *testing.T, s stack) {
		linked := unaidedPlugin
		linked.Release, linked.Shim, linked.RuleFile = acme.New, true, string(saved)
		require.NoError(t, s.Install(acmetest.Plugin(linked)))
		assert.Empty(t, s.succeeds("up", "--skip-preview").Writes())
		s.assertSettled()
	})
	old.each("never overwrite a file", func(t *testing.T, s stack) {
		output, err := s.Tool(stateshim, "upgrade", "--yes", "--save-rules", path).CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(output), "does not overwrite")
	})
}

func TestRulesThatWouldNotDoWhatThePlanDoesAreNotSaved(t *testing.T) {
	t.Parallel()
	all := unaidedStack{"cert": leafCertificate}
	s := newStack(t, engine.Current, unaidedPlugin).up(all.program(acme.Old))
	s.succeeds("refresh", "--skip-preview") // the SDK stores its blanks on a read
	before, path := s.write(all.program(acme.New)).pulumi("stack", "export"), filepath.Join(t.TempDir(), "fix.yaml")

	output, err := s.Tool(stateshim, "upgrade", "--yes", "--no-read", "--save-rules", path).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), `no rule file can do what this upgrade does to LeafCertificate "cert"`)
	assert.NoFileExists(t, path)
	assert.Equal(t, before, s.pulumi("stack", "export"))
}
