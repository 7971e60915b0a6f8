package run

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

const readNotice = "reading this resource from the cloud"

// upgrading needs no rules. The key has a secret that an upgrader moves, the ledger's trail counts
// upgrader runs, and the bucket has nothing to migrate.
var upgrading = programs.Join(programs.Domain, programs.Principal, programs.APIKey, programs.Bucket, func(release acme.Release) engine.Program {
	return engine.Program{Resources: engine.Resources{"ledger": programs.Upgraded(release).Resources["ledger"]}}
})

func updates(names ...string) map[string]string {
	all := map[string]string{}
	for _, name := range names {
		all[name] = "update"
	}
	return all
}

// assertUpgraded checks the state of [upgrading].
func (s stack) assertUpgraded() {
	s.t.Helper()
	state := s.state()
	assert.Equal(s.t, acme.PrincipalPrefix+acme.UUID("deployer"), state.Resource("principal").Outputs["id"])
	assert.Equal(s.t, acme.UUID("deployer"), state.Resource("reader").Inputs["principal"])
	assert.Equal(s.t, "verify.shop.test", state.Resource("record").Inputs["value"])
	assert.Equal(s.t, engine.Secret(acme.SecretPrefix+"token-ci"), state.Resource("key").Outputs["accessToken"])
	assert.Equal(s.t, "1234", state.Resource("ledger").Outputs["trail"])
	for name, version := range map[string]string{"principal": "1", "key": "1", "ledger": "4"} {
		assert.Contains(s.t, state.Resource(name).Outputs["__meta"], `"schema_version":"`+version+`"`, name)
	}
	s.assertNothingInPlainText()
}

// assertRescued checks that after one refresh the stack needs neither `run` nor an upgrader.
func (s stack) assertRescued(flags ...string) {
	s.t.Helper()
	assert.Empty(s.t, acmetest.Upgrades(s.through(flags...).succeeds("refresh", "--skip-preview")))
	assert.Empty(s.t, acmetest.Upgrades(s.succeeds("preview", "--expect-no-changes")))
}

func TestUpgradersOfAReleasedBinary(t *testing.T) {
	t.Parallel()
	for name, v := range map[string]struct {
		kind     acme.Kind
		cli      engine.CLI
		explicit bool
	}{
		"SDKv2":                            {acme.SDKv2, engine.Current, false},
		"Framework, explicit provider":     {acme.Framework, engine.Current, true},
		"muxed provider on the oldest CLI": {acme.Muxed, engine.Oldest, false},
	} {
		parallel(t, name, func(t *testing.T) {
			source := upgrading
			if v.explicit {
				source = func(release acme.Release) engine.Program { return upgrading(release).WithProvider("explicit") }
			}
			s := deployOn(t, v.cli, v.kind, source(acme.Old)).write(source(acme.New))
			require.True(t, s.run("preview").Failed, "without run")

			up := s.through().succeeds("up", "--skip-preview", "--diff")
			require.Equal(t, updates("domain", "principal", "password", "key", "ledger"), up.Changes(), up.Output)
			assert.Empty(t, up.Calls)
			assert.NotContains(t, up.Output, acme.SecretPrefix)
			s.assertUpgraded()

			again := s.through().succeeds("preview", "--expect-no-changes")
			assert.Empty(t, again.Calls, "current state is never read")
			assert.Empty(t, acmetest.Upgrades(again))
			s.assertRescued()
		})
	}
}

func TestUpgradeAmongOtherChanges(t *testing.T) {
	t.Parallel()
	old := deploy(t, upgrading(acme.Old)).write(upgrading(acme.New))

	parallel(t, "inputs change in the same run", func(t *testing.T) {
		s, edited := old.in(t).clone(), upgrading(acme.New)
		for _, name := range []string{"domain", "principal", "key", "ledger"} {
			edited = edited.WithInput(name, "description", "edited")
		}
		up := s.write(edited).through().succeeds("up", "--diff")
		assert.Equal(t, updates("domain", "principal", "password", "key", "ledger"), up.Changes(), up.Output)
		assert.ElementsMatch(t, []string{
			"update custom_domain shop.test", "update service_principal " + acme.UUID("deployer"), "update api_key ci", "update ledger books",
		}, up.Writes())
		assert.NotContains(t, up.Output, readNotice)
		assert.NotContains(t, up.Output, acme.SecretPrefix)
		s.assertUpgraded()
		s.assertRescued()
	})
	parallel(t, "drift is left for a refresh", func(t *testing.T) {
		s := old.in(t).clone()
		ledger, err := s.Cloud.Peek("ledger", "books")
		require.NoError(t, err)
		ledger["description"] = "by hand"
		require.NoError(t, s.Cloud.Put("ledger", "books", ledger))

		up := s.through().succeeds("up", "--skip-preview")
		assert.Empty(t, up.Calls)
		assert.Equal(t, "1234", up.Step("ledger").Outputs["trail"])
		assert.Empty(t, up.Step("ledger").Outputs["description"])
		s.through().succeeds("preview", "--expect-no-changes")
	})
	parallel(t, "a provider that links the shim migrates once, with no read", func(t *testing.T) {
		s := old.in(t).clone()
		require.NoError(t, s.Install(acmetest.Plugin{Release: acme.New, Shim: true, Rules: true}))
		up := s.through("--rules", acmeRules(t)).succeeds("up", "--skip-preview")
		assert.Equal(t, updates("domain", "principal", "password", "key", "ledger"), up.Changes(), up.Output)
		assert.Empty(t, up.Calls)
		for name := range up.Changes() {
			assert.Equal(t, 1, strings.Count(said(up, name), "the cloud is untouched"), name)
		}
		s.assertUpgraded()
	})
}

func TestNothingToMigrate(t *testing.T) {
	t.Parallel()
	steady := programs.Join(programs.Bucket, programs.Queue, func(acme.Release) engine.Program {
		return engine.Program{Resources: engine.Resources{
			"edited": programs.Resource("dns_record", engine.Map{"name": "a", "value": "1"}),
		}}
	})
	next := steady(acme.New).And(programs.Database(acme.New), programs.Shout(acme.New)).
		WithInput("edited", "value", engine.Map{"fn::secret": "2"})
	plain := deploy(t, steady(acme.Old)).write(next)
	shimmed := plain.clone()

	want, got := plain.succeeds("up", "--skip-preview"), shimmed.through("--rules", acmeRules(t)).succeeds("up", "--skip-preview")
	assert.ElementsMatch(t, want.Calls, got.Calls)
	// The order, the times and the ID of a new default provider differ between any two runs.
	stable := func(s stack) map[string]any {
		resources := map[string]any{}
		for _, r := range s.state().Deployment.Resources {
			r.Created, r.Modified, r.Provider = nil, nil, r.Provider[:max(0, strings.LastIndex(r.Provider, "::"))]
			if r.Type == acme.ProviderType {
				r.ID = ""
			}
			resources[string(r.URN)] = r
		}
		return resources
	}
	assert.Equal(t, stable(plain), stable(shimmed))
}
