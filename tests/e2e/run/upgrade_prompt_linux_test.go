package run

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func TestOneAnswerStoresOnlyThePlansThatWereShown(t *testing.T) {
	t.Parallel()
	s, err := toolchain.NewStack()
	require.NoError(t, err)
	require.NoError(t, s.Write(programs.Principal(acme.Old)))
	require.NoError(t, s.Command("up", "--yes", "--skip-preview").Run())
	require.NoError(t, s.Fork("prod"))
	require.NoError(t, s.Write(programs.Principal(acme.New)))
	state := func(stack string) string {
		text, err := os.ReadFile(s.Checkpoint(stack))
		require.NoError(t, err)
		return string(text)
	}
	const newID = "/servicePrincipals/"

	cmd := s.Tool(stateshim, "upgrade", "--all")
	keyboard, screen := startOnTerminal(t, cmd)
	screen.await(t, "Upgrade the 2 safe stacks? [y/N]")
	assert.Contains(t, screen.String(), "ID gains the prefix "+newID+" (principal) [dev, prod]")
	assert.NotContains(t, state("dev"), newID)
	changed := strings.Replace(state("prod"), `"time":"2`, `"time":"3`, 1)
	require.NotEqual(t, state("prod"), changed)
	require.NoError(t, os.WriteFile(s.Checkpoint("prod"), []byte(changed), 0o600))
	_, err = keyboard.WriteString("y\n")
	require.NoError(t, err)

	screen.await(t, "Upgraded (1): dev")
	require.EqualError(t, cmd.Wait(), "exit status 1")
	assert.Contains(t, screen.String(), "[prod] the stack or its plan changed after it was shown")
	assert.Contains(t, state("dev"), newID)
	assert.Equal(t, changed, state("prod"))
}
