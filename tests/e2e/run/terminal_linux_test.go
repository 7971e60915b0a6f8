package run

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/service"
)

// typesPassphrase runs stateshim on a terminal without the passphrase, and gives an answer each time that it is asked.
func (s stack) typesPassphrase(answers []string, end string, args ...string) *transcript {
	s.t.Helper()
	const question = "Enter your passphrase"
	cmd := s.Tool(stateshim, args...)
	cmd.Env = slices.DeleteFunc(cmd.Env, func(entry string) bool { return strings.HasPrefix(entry, "PULUMI_CONFIG_PASSPHRASE=") })
	keyboard, screen := startOnTerminal(s.t, cmd)
	screen.await(s.t, question)
	_, err := keyboard.WriteString(strings.Join(answers, "\n") + "\n")
	require.NoError(s.t, err)
	screen.await(s.t, end)
	require.NoError(s.t, cmd.Wait(), screen)
	assert.Equal(s.t, len(answers), strings.Count(screen.String(), question), screen)
	return screen
}

func TestUpgradeAsksForThePassphraseOnce(t *testing.T) {
	t.Parallel()
	s := deploy(t, programs.Database(acme.Old))
	require.NoError(t, s.Fork("prod"))
	s.write(programs.Database(acme.New).WithOption("additionalSecretOutputs", []string{"connectionString"}))

	screen := s.typesPassphrase([]string{"wrong", "test"}, "Upgraded (2)", "upgrade", "--all", "--yes", "--rules", acmeRules(t))
	assert.Contains(t, screen.String(), "That is not the passphrase")
	assert.Empty(t, s.Leaks(t, acme.SecretPrefix))
	s.succeeds("preview", "--expect-no-changes")
}

func TestMoveAsksForThePassphraseOnce(t *testing.T) {
	t.Parallel()
	s := deploy(t, programs.Database(acme.Old))

	s.typesPassphrase([]string{"test"}, "0 to move.", "mv", "--suggest")
	s.typesPassphrase([]string{"test"}, "Moved.", "mv", "db", "orders", "--yes")
	assert.NotEmpty(t, s.MustExport(t).Resource("orders").ID)
	assert.Empty(t, s.Leaks(t, acme.SecretPrefix))
}

func TestMoveOnATerminalKeepsTheBackupOfAnImportInDoubt(t *testing.T) {
	t.Parallel()
	s, err := toolchain.NewStack()
	require.NoError(t, err)
	cloud := service.Start(t)
	s.Env = cloud.Env()
	require.NoError(t, os.Remove(s.Settings("dev")))
	require.NoError(t, s.Command("stack", "init", "dev").Run())
	s.MustWrite(t, programs.Bucket(acme.Old))
	s.Up(t)
	cloud.Fail(service.Poll)

	cmd := s.Tool(stateshim, "mv", "bucket", "assets", "--yes")
	_, screen := startOnTerminal(t, cmd)
	require.Error(t, cmd.Wait())
	backups, err := filepath.Glob(filepath.Join(s.Backups(), "*"))
	require.NoError(t, err)
	require.Len(t, backups, 1, screen)
	screen.await(t, "not known whether that wrote")
	cloud.FinishImports()
	assert.NotEmpty(t, s.MustExport(t).Resource("assets").ID)
}
