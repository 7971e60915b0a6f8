package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
		{"--file ../stack/moves/testdata/moves.yaml --in - --dry-run", 0, "C::audit-logs", `moves.yaml:7: "web-(.*)" matches nothing`},
		{"--to-stack prod --in - --aliases go", 0, "pulumi.URN(", "fit only this stack"},
		{"logs x --in - --out absent/out.json --dry-run", 1, "1 to move", "cannot write absent/out.json"},
		{"logs x --in - --out testdata --dry-run", 1, "1 to move", "it is a folder"},
		{"lgs x --in - --dry-run", 1, "", "C::logs"},
		{"logs --in - --dry-run", 2, "", "changes nothing"},
		{"logs x --in -", 2, "", "needs --out"},
		{"logs x --in - --stack dev", 2, "", "either"},
		{"logs x --parent= --stack dev", 2, "", "is empty"},
		{"--regex ( x --stack dev", 2, "", "missing closing"},
		{"logs x --stack dev --aliases cobol", 2, "", "unknown language"},
		{"--suggest --in - --dry-run", 2, "", "needs a live stack"},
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

// fakePulumi puts a pulumi on PATH that exports first, then later. It returns the file that an import writes.
func fakePulumi(t *testing.T, first, later string) (imported string) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	const script = `#!/bin/sh
cd "$(dirname "$0")" || exit
case $2 in
export) cat current && cp later current ;;
history) echo '[]' ;;
import) cat >input && test -s input && cp input imported ;;
esac
`
	dir := t.TempDir()
	for name, text := range map[string]string{"pulumi": script, "current": first, "later": later} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	return filepath.Join(dir, "imported")
}

func TestMvImportsOnlyWhenSafe(t *testing.T) {
	pending := strings.Replace(mvState, `"resources"`,
		`"pending_operations": [{"type": "creating", "resource": {"urn": "urn:pulumi:dev::shop::a:b:C::new", "type": "a:b:C"}}], "resources"`, 1)
	for _, c := range []struct {
		name, args, first, later, says string
		code, backups                  int
	}{
		{"agreed", "logs x --yes", mvState, mvState, "To undo it", 0, 1},
		{"unasked", "logs x", mvState, mvState, "no terminal", 1, 0},
		{"pending", "logs x --yes", pending, pending, "pending operations", 1, 0},
		{"other stack", "--to-stack prod --yes", mvState, mvState, "pulumi stack rename", 1, 0},
		{"a dry run", "logs x --dry-run", mvState, mvState, "", 0, 0},
		{"pending, in a dry run", "logs x --dry-run", pending, pending, "pending operations", 1, 0},
		{"other stack, in a dry run", "--to-stack prod --dry-run", mvState, mvState, "pulumi stack rename", 1, 0},
		{"no backup folder, in a dry run", "logs x --dry-run --backup-dir absent", mvState, mvState, "--backup-dir", 1, 0},
		{"changed meanwhile", "logs x --yes", mvState, pending, "the stack changed", 1, 0},
		{"another project", "--to-project store --yes", mvState, mvState, `is not called "store"`, 1, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			imported, dir := fakePulumi(t, c.first, c.later), t.TempDir()
			code, _, stderr := run("", append([]string{"mv", "--backup-dir", dir}, strings.Fields("--stack dev "+c.args)...)...)
			assert.Equal(t, c.code, code)
			assert.Contains(t, stderr, c.says)
			backups, err := os.ReadDir(dir)
			require.NoError(t, err)
			assert.Len(t, backups, c.backups)
			if c.backups == 0 || c.code != 0 {
				assert.NoFileExists(t, imported)
				return
			}
			text, err := os.ReadFile(imported)
			require.NoError(t, err)
			assert.Equal(t, strings.Replace(mvState, "::logs", "::x", 1), string(text))
		})
	}
}

func TestMvWarnsOfATypeInAnotherPackage(t *testing.T) {
	custom := strings.Replace(mvState, `"type"`, `"custom": true, "id": "i", "type"`, 1)
	for _, c := range []struct {
		why, state, token string
		warns             bool
	}{
		{"another package", custom, "z:b:C", true},
		{"the same package", custom, "a:b:D", false},
		{"a component is never read", mvState, "z:b:C", false},
	} {
		code, _, stderr := run(c.state, "mv", "logs", "--type", c.token, "--in", "-", "--dry-run", "--json")
		assert.Equal(t, 0, code, c.why)
		assert.Equal(t, c.warns, strings.Contains(stderr, "`pulumi refresh` fails"), c.why)
	}
}
