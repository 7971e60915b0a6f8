package backends

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func TestSettingsFileWithAnotherSalt(t *testing.T) {
	t.Parallel()
	s := newStack(t).outdated(withSecrets)
	anew := read(t, newStack(t).Settings("dev"))
	require.NotEqual(t, read(t, s.Settings("dev")), anew)
	require.NoError(t, os.WriteFile(s.Settings("dev"), []byte(anew), 0o600))

	s.upgrades("--rules", acmeRules)
	assert.Equal(t, engine.Secret(programs.DatabasePassword), s.MustExport(t).Resource("db").Inputs["adminPassword"])
	assert.Empty(t, s.Leaks(t, acme.SecretPrefix))
}

// logPreviews gives a file that gains a line as each preview begins, and as it ends.
func (s stack) logPreviews() string {
	log, cli := engine.TempFile(s.t, "log", ""), filepath.Join(toolchain.Bin, "pulumi")
	s.Path = append(s.Path, script(s.t, "pulumi", `[ "$1" = preview ] || exec `+cli+` "$@"
echo begin >>`+log+`; trap 'echo end >>`+log+`' EXIT; `+cli+` "$@"`))
	return log
}

func TestBackupFolderIsCheckedBeforePlanning(t *testing.T) {
	t.Parallel()
	s := newStack(t).outdated(programs.Principal)
	previews := s.logPreviews()
	require.NoError(t, os.WriteFile(filepath.Dir(s.Backups()), nil, 0o600)) // permissions would not stop root

	for _, flags := range [][]string{nil, {"--backup-dir", "absent"}, {"--backup-dir", "Pulumi.yaml"}} {
		refused := s.stateshim(append([]string{"upgrade", "--yes"}, flags...)...)
		assert.True(t, refused.Failed)
		assert.Contains(t, refused.Output, "choose a folder with --backup-dir")
	}
	assert.Empty(t, read(t, previews))
	assert.False(t, s.stateshim("upgrade", "--dry-run").Failed, "it needs no backup")
	assert.NotEmpty(t, read(t, previews))
}

func TestProgramsThatBuildInPlaceRunOneAtATime(t *testing.T) {
	t.Parallel()
	s := newStack(t).outdated(programs.Principal)
	require.NoError(t, s.Fork("prod"))
	files, err := programs.Principal(acme.New).Files()
	require.NoError(t, err)
	// The YAML host runs the program under the other's name.
	s.MustWrite(t, engine.Files{"Pulumi.yaml": strings.Replace(files["Pulumi.yaml"], `"yaml"`, `"dotnet"`, 1)})
	s.Path = append(s.Path, script(t, "pulumi-language-dotnet", `exec `+filepath.Join(toolchain.Bin, "pulumi-language-yaml")+` "$@"`))
	previews := s.logPreviews()

	assert.Equal(t, map[string]report.Status{"dev": report.Upgraded, "prod": report.Upgraded}, statuses(s.upgrade("--all")))
	assert.Regexp(t, `^(begin\nend\n){4,}$`, read(t, previews))
}

func TestPreRunCommandOfDeployments(t *testing.T) {
	t.Parallel()
	command := regexp.MustCompile(`(?m)^cd infra .*$`).FindString(read(t, "../../../docs/ci.md"))
	require.NotEmpty(t, command)
	for operation, migrates := range map[string]bool{"preview": false, "update": true, "remediate-drift": true} {
		engine.Parallel(t, operation, func(t *testing.T) {
			s, _ := onService(t)
			s.outdated(programs.Principal).pulumi("stack", "unselect")
			s.Path = append(s.Path, script(t, "stateshim", `exec `+toolchain.Stateshim+` "$@"`))
			cmd, checkout := s.tool("sh", "-c", command), t.TempDir()
			require.NoError(t, os.Symlink(cmd.Dir, filepath.Join(checkout, "infra")))
			cmd.Dir = checkout
			cmd.Env = append(cmd.Env, "PULUMI_CI_OPERATION="+operation,
				"PULUMI_CI_ORGANIZATION=acme", "PULUMI_CI_PROJECT="+engine.ProjectName, "PULUMI_CI_STACK=dev")

			result := s.MustObserve(t, cmd)
			require.False(t, result.Failed, result.Output)
			assert.Contains(t, result.Output, "ID gains the prefix")
			assert.Equal(t, migrates, strings.Contains(s.export(), newID))
		})
	}
}
