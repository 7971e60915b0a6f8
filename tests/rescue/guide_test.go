package rescue

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/acme"
	"github.com/stateshim/stateshim/tests/programs"
)

// TestTheGuide follows docs/rescue.md.
func TestTheGuide(t *testing.T) {
	t.Parallel()
	stdout := func(cmd *exec.Cmd) string {
		t.Helper()
		var stderr bytes.Buffer
		cmd.Stderr = &stderr
		output, err := cmd.Output()
		require.NoError(t, err, "%s", &stderr)
		return string(output)
	}
	source := programs.Join(programs.Domain, programs.Principal, programs.Gateway)
	s := deploy(t, source(acme.Old)).write(source(acme.New))

	backup := file(t, stdout(s.Command("stack", "export")))
	assert.Contains(t, s.through().succeeds("preview").Output, "the cloud is untouched")

	schema := func(release acme.Release) string {
		return file(t, stdout(s.Command("package", "get-schema", "acme@"+string(release))))
	}
	derived := stdout(exec.Command(stateshim, "derive", schema(acme.Old), schema(acme.New), "--since", string(acme.New)))
	fix := file(t, derived)

	migrate := exec.Command(stateshim, "migrate", "--rules", fix, "--in", "-")
	migrate.Stdin = strings.NewReader(stdout(s.Command("stack", "export")))
	assert.Contains(t, stdout(migrate), "verifications")

	fixed := s.through("--rules", fix)
	up := fixed.succeeds("up")
	assert.Equal(t, updates("domain", "principal", "password", "gateway"), up.Changes(), up.Output)
	assert.Empty(t, up.Calls)
	fixed.succeeds("refresh")
	s.succeeds("preview", "--expect-no-changes")

	stdout(s.Command("stack", "import", "--file", backup))
	s.write(source(acme.Old)).succeeds("preview", "--expect-no-changes")
}
