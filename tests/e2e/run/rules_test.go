package run

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func TestRulesForAReleasedBinary(t *testing.T) {
	t.Parallel()
	source := programs.Join(upgrading, programs.Database, programs.Certificate, programs.Configured)
	old, rules := deploy(t, source(acme.Old)), acmeRules(t)

	parallel(t, "the new version gets them", func(t *testing.T) {
		s := old.in(t).clone().write(source(acme.New))
		up := s.through("--rules", rules).succeeds("up", "--skip-preview", "--diff")
		assert.Equal(t, updates("domain", "principal", "password", "key", "ledger", "db", "web"), up.Changes(), up.Output)
		assert.Empty(t, up.Calls)
		assert.NotContains(t, up.Output, acme.SecretPrefix)
		s.assertUpgraded()
		db := s.state().Resource("db")
		assert.Equal(t, engine.Secret(acme.SecretPrefix+"dsn-orders"), db.Outputs["connectionString"])
		assert.Equal(t, engine.Secret(programs.DatabasePassword), db.Outputs["adminPassword"])
		signIns, err := acme.SignIns(s.Cloud).Since(0)
		require.NoError(t, err)
		assert.Equal(t, programs.ProviderToken, signIns[len(signIns)-1]["api_token"], "the kept config key")
	})
	parallel(t, "the old version does not", func(t *testing.T) {
		s := old.in(t).clone().write(source(acme.New))
		s.through("--rules", rules).succeeds("refresh", "--skip-preview")
		state := s.state()
		assert.Contains(t, state.Resource("domain").Outputs, "verification")
		assert.Contains(t, state.Resource("db").Inputs, "password")
		assert.Equal(t, acme.UUID("deployer"), state.Resource("password").Outputs["servicePrincipalId"])
		s.through("--rules", rules).succeeds("destroy", "--skip-preview")
		assert.Empty(t, s.cloudObjects())
	})
	parallel(t, "a kept name serves the old program", func(t *testing.T) {
		unchanged := programs.Domain(acme.Old)
		s := deploy(t, unchanged)
		unchanged.Release = acme.New
		keeping := s.write(unchanged).through("--rules", file(t, `
version: 1
provider: {name: acme, since: 2.0.0}
resources:
  acme:index/customDomain:CustomDomain:
    rules:
      - rename: {from: verification, to: verifications, keep: true}
      - wrap: verifications
`))
		up := keeping.succeeds("up", "--skip-preview")
		assert.Equal(t, updates("domain"), up.Changes())
		assert.Equal(t, "verify.shop.test", up.Step("record").Inputs["value"])
		assert.Empty(t, up.Calls)
		assert.Empty(t, keeping.succeeds("preview", "--expect-no-changes").Calls)
	})
	parallel(t, "a file with no provider line is refused", func(t *testing.T) {
		refused := old.in(t).clone().through("--rules", file(t, "version: 1\nconfig:\n  - drop: token\n")).run("destroy")
		assert.True(t, refused.Failed)
		assert.Contains(t, refused.Output, "provider: {name: acme, since: 2.0.0}")
		assert.Empty(t, refused.Calls)
	})
}
