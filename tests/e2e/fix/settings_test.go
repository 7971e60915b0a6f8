package fix

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func TestEveryStacksSettings(t *testing.T) {
	t.Parallel()
	rules, err := filepath.Abs("../../internal/provider/acme/rules.yaml")
	require.NoError(t, err)
	s := newStack(t, programs.Bucket(acme.Old))
	require.NoError(t, s.Command("config", "set", "--secret", "acme:token", acme.SecretPrefix+"token").Run())
	require.NoError(t, s.Command("config", "set", "--path", "acme:assume_role.role_arn", "deployer").Run())
	s.Up(t)
	require.NoError(t, s.Fork("prod"))
	s.raise()
	before := s.read("Pulumi.prod.yaml")
	require.Contains(t, before, "secure:")
	s.Fails(t, "preview", "--expect-no-changes")

	o := s.stateshim([]string{"PULUMI_CONFIG_PASSPHRASE="}, "fix", "--json", "--rules", rules)
	require.Zero(t, o.status)
	files := o.report(t).Files
	require.Len(t, files, 2)

	renames := strings.NewReplacer("acme:token", "acme:apiToken", "assume_role", "assumeRole", "role_arn", "roleArn")
	for _, file := range files {
		assert.Equal(t, renames.Replace(before), s.read(file))
		name := strings.Split(file, ".")[1]
		s.succeeds("upgrade", "--yes", "--rules", rules, "--stack", name)
		s.Succeeds(t, "preview", "--expect-no-changes", "--stack", name)
	}
	assert.Empty(t, s.Leaks(t, acme.SecretPrefix))
}
