package backends

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/service"
)

func TestUpgradeOnTheService(t *testing.T) {
	t.Parallel()
	s, _ := onService(t)
	s.outdated(withSecrets, "alex/dev")
	namesake := s.export("--stack", "alex/dev")
	require.Contains(t, namesake, `"type": "service"`)
	require.Contains(t, s.Fails(t, "preview").Said("password"), "is not a service principal ID", "plain Pulumi")

	outcome := s.upgrades("--rules", acmeRules)
	assert.Equal(t, engine.Secret(programs.DatabasePassword), s.MustExport(t).Resource("db").Inputs["adminPassword"])
	assert.NotContains(t, s.export()+read(t, outcome.Backup), acme.SecretPrefix)
	assert.Equal(t, namesake, s.export("--stack", "alex/dev"))

	undo := s.MustObserve(t, s.tool("sh", "-c", outcome.Undo))
	require.False(t, undo.Failed, undo.Output)
	assert.NotContains(t, s.export(), newID)
	assert.Equal(t, namesake, s.export("--stack", "alex/dev"))
}

func TestAllStaysInOneOrganization(t *testing.T) {
	t.Parallel()
	s, _ := onService(t)
	s.outdated(programs.Principal, "alex/dev")
	s.pulumi("stack", "init", "--no-select", "acme/new")
	require.Contains(t, s.export("--stack", "acme/new"), `"deployment": null`)
	require.NoError(t, os.WriteFile(s.Settings("new"), []byte("config: {}\n"), 0o600))

	want := map[string]report.Status{"acme/dev": report.Upgraded, "acme/new": report.Current}
	assert.Equal(t, want, statuses(s.upgrade("--all")))

	s.pulumi("stack", "unselect")
	unclear := s.stateshim("upgrade", "--all", "--yes")
	assert.True(t, unclear.Failed)
	assert.Contains(t, unclear.Output, "several organizations")
	assert.NotContains(t, s.export("--stack", "alex/dev"), newID)
}

func TestAllStaysThereWithoutAList(t *testing.T) {
	t.Parallel()
	s, cloud := onService(t)
	s.outdated(programs.Principal, "alex/dev")
	require.NoError(t, os.WriteFile(s.Settings("dev"), []byte("config: {}\n"), 0o600))
	cloud.Fail(service.List)

	assert.Contains(t, s.upgrade("--all").Error, "only the stacks that have a settings file")
	assert.Contains(t, s.export(), newID)
	assert.NotContains(t, s.export("--stack", "alex/dev"), newID)
}

func TestEnvironmentThatWarns(t *testing.T) {
	t.Parallel()
	s, _ := onService(t)
	require.NoError(t, os.WriteFile(s.Settings("dev"), []byte("environment: [shop/empty]\n"), 0o600))
	s.outdated(programs.Principal)
	warning, _, _ := strings.Cut(s.Try(t, "preview", "--json").Output, "{")
	require.Contains(t, warning, "environment", "plain Pulumi")

	s.upgrades()
}

func TestMoveOnTheService(t *testing.T) {
	t.Parallel()
	s, _ := onService(t)
	s.outdated(programs.Database, "alex/dev")
	namesake := s.export("--stack", "alex/dev")
	renamed := programs.Database(acme.Old)
	renamed.Resources = engine.Resources{"orders": renamed.Resources["db"]}
	s.MustWrite(t, renamed)

	assert.Contains(t, s.stateshim("mv", "--suggest").Output, "orders")
	require.False(t, s.stateshim("mv", "db", "orders", "--yes").Failed)
	s.Succeeds(t, "preview", "--expect-no-changes")
	assert.Equal(t, engine.Secret(programs.DatabasePassword), s.MustExport(t).Resource("orders").Inputs["password"])
	assert.NotContains(t, s.export(), acme.SecretPrefix)
	assert.Equal(t, namesake, s.export("--stack", "alex/dev"))
}
