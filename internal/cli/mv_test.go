package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const mvState = `{"version": 3, "deployment": {"resources": [{"urn": "urn:pulumi:dev::shop::a:b:C::logs", "type": "a:b:C"}]}}`

func TestMvExitCodesAndStreams(t *testing.T) {
	for _, c := range []struct {
		args           string
		code           int
		stdout, stderr string
	}{
		{"logs x --in - --out - --yes", 0, `C::x", "type"`, "1 to move"},
		{"logs x --in - --dry-run --json", 0, `"applied": false`, ""},
		{"logs x --in - --aliases python", 0, `pulumi.Alias(name="logs")`, ""},
		{"--file ../moves/testdata/moves.yaml --in - --dry-run", 0, "C::audit-logs", `moves.yaml:7: "web-(.*)" matches nothing`},
		{"lgs x --in - --dry-run", 1, "", "C::logs"},
		{"logs --in - --dry-run", 2, "", "changes nothing"},
		{"logs x --in -", 2, "", "needs --out"},
		{"logs x --in - --stack dev", 2, "", "either"},
		{"logs x --parent= --stack dev", 2, "", "is empty"},
		{"--regex ( x --stack dev", 2, "", "missing closing"},
		{"logs x --stack dev --aliases cobol", 2, "", "unknown language"},
		{"--suggest --in - --dry-run", 2, "", "needs --stack"},
	} {
		t.Run(c.args, func(t *testing.T) {
			code, stdout, stderr := run(mvState, strings.Fields("mv "+c.args)...)
			assert.Equal(t, c.code, code)
			assert.Contains(t, stdout, c.stdout)
			assert.Equal(t, c.stdout == "", stdout == "")
			assert.Contains(t, stderr, c.stderr)
		})
	}
}

func TestMvWritesNothingUnasked(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.json")
	code, _, stderr := run(mvState, "mv", "logs", "x", "--in", "-", "--out", out)
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "--yes")
	code, _, _ = run(mvState, "mv", "logs", "x", "--in", "-", "--out", out, "--yes", "--dry-run")
	assert.Equal(t, 0, code)
	assert.NoFileExists(t, out)
}
