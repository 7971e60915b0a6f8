package run

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// TestTheGuide follows docs/upgrade.md, and the steps for an older Pulumi in docs/run.md.
func TestTheGuide(t *testing.T) {
	t.Parallel()
	source := programs.Join(programs.Domain, programs.Principal, programs.Gateway)
	broken := deploy(t, source(acme.Old)).write(source(acme.New))

	derive := broken.Tool(stateshim, "derive", "acme@"+string(acme.Old), "acme@"+string(acme.New))
	fix := file(t, stdoutOf(t, derive))

	parallel(t, "upgrade", func(t *testing.T) {
		s := broken.in(t).clone()
		upgrade := func(flags ...string) string {
			result, err := s.Observe(s.Tool(stateshim, append([]string{"upgrade"}, flags...)...))
			require.NoError(t, err)
			require.False(t, result.Failed, result.Output)
			assert.Empty(t, result.Calls)
			return result.Output
		}
		assert.Contains(t, upgrade("--dry-run"), "The upgrade is safe")
		assert.Contains(t, upgrade("--rules", fix, "--dry-run"), "The upgrade is safe")
		report := upgrade("--rules", fix, "--yes")
		assert.Contains(t, report, "Upgraded, and a plain preview agrees")
		s.succeeds("preview", "--expect-no-changes")

		_, wayBack, found := strings.Cut(report, "restore the old program and run:\n")
		require.True(t, found, report)
		stdoutOf(t, s.Tool("sh", "-c", wayBack))
		s.write(source(acme.Old)).succeeds("preview", "--expect-no-changes")
	})

	parallel(t, "with an older Pulumi", func(t *testing.T) {
		s := broken.in(t).clone()
		backup := file(t, stdoutOf(t, s.Command("stack", "export")))
		fixed := s.through("--rules", fix)
		assert.Contains(t, fixed.succeeds("preview").Output, "the cloud is untouched")
		up := fixed.succeeds("up")
		assert.Equal(t, updates("domain", "principal", "password", "gateway"), up.Changes(), up.Output)
		assert.Empty(t, up.Calls)
		fixed.succeeds("refresh")
		s.succeeds("preview", "--expect-no-changes")

		stdoutOf(t, s.Command("stack", "import", "--file", backup))
		s.write(source(acme.Old)).succeeds("preview", "--expect-no-changes")
	})
}

func stdoutOf(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%s", &stderr)
	return string(output)
}
