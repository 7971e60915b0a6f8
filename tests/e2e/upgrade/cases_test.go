package upgrade

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// everything has each kind of migration, with the program adapted to the new release.
func everything(release acme.Release) engine.Program {
	p := programs.Join(
		programs.Domain, programs.Principal, programs.Gateway, programs.Certificate, programs.Widget, programs.Script,
		programs.Bucket, programs.Queue, programs.APIKey, programs.Database, programs.Ruled, programs.Address,
		programs.Configured, programs.Volume, programs.Upgraded,
	)(release).And(engine.Program{Outputs: engine.Map{"principal": "${principal.id}", "bucket": "${bucket.id}"}})
	if release == acme.Old {
		return p.And(engine.Program{Outputs: engine.Map{"token": "${key.token}"}})
	}
	provider := p.Resources["assumed"]
	provider.Properties["apiToken"] = provider.Properties["token"]
	delete(provider.Properties, "token")
	return p.WithOption("additionalSecretOutputs", []string{"accessToken"}, "key").
		WithOption("additionalSecretOutputs", []string{"connectionString"}, "db").
		And(engine.Program{Outputs: engine.Map{"token": "${key.accessToken}"}})
}

func TestEveryKindOfMigration(t *testing.T) {
	t.Parallel()
	for name, v := range map[string]struct {
		cli    engine.CLI
		plugin acme.Plugin
		flags  []string
	}{
		"bare":                   {engine.Current, acme.Plugin{}, []string{"--rules", acmeRules}},
		"bare on the oldest CLI": {engine.Oldest, acme.Plugin{}, []string{"--rules", acmeRules}},
		"linked":                 {engine.Current, acme.Plugin{Shim: true, Rules: true}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStack(t, v.cli, v.plugin).up(everything(acme.Old)).write(everything(acme.New))
			if !v.plugin.Shim {
				require.True(t, s.run("preview").Failed, "without the upgrade")
			}
			o := s.upgrades(v.flags...)
			assert.Equal(t, []cloud.Call{{Op: cloud.Read, Kind: "managed_zone", Key: "main"}}, o.Calls)
			assert.Equal(t, []report.ProviderChange{{Name: "acme", From: "1.0.0", To: "2.0.0"}}, o.Providers)
			assert.Empty(t, o.Left)
			assert.Equal(t, []string{"principal", "stage", "trail"}, slices.DeleteFunc(o.Outputs, func(name string) bool {
				return name == "token" // its ciphertext is new
			}))
			assert.Equal(t, "ID gains the prefix "+acme.PrincipalPrefix, byName(o.Migrates)["principal"])
			assert.NotContains(t, byName(o.Migrates), "bucket")

			state, id := s.state(), acme.PrincipalPrefix+acme.UUID("deployer")
			assert.EqualValues(t, id, state.Resource("principal").ID)
			assert.Equal(t, id, state.Outputs()["principal"])
			assert.Equal(t, id, state.Resource("password").Inputs["servicePrincipalId"])
			assert.Equal(t, acme.UUID("deployer"), state.Resource("reader").Inputs["principal"])
			assert.Equal(t, "1234", state.Outputs()["trail"])
			assert.Equal(t, engine.Secret(acme.SecretPrefix+"token-ci"), state.Resource("key").Outputs["accessToken"])
			assert.Equal(t, engine.Secret(acme.SecretPrefix+"dsn-orders"), state.Resource("db").Outputs["connectionString"])
			assert.Equal(t, programs.ScriptText, state.Resource("script").Inputs["source"].(engine.Map)["text"])
			assert.Empty(t, state.Resource("default_1_0_0").URN, "the old provider is never loaded again")
			assert.ElementsMatch(t, slices.Collect(maps.Keys(everything(acme.New).Outputs)), slices.Collect(maps.Keys(state.Outputs())))

			s.assertSettled()
			s.isStopped(report.Current, v.flags...)
			s.succeeds("refresh", "--skip-preview")
			s.assertSettled()
		})
	}
}

func TestOtherKindsOfBridgedProvider(t *testing.T) {
	t.Parallel()
	source := programs.Join(programs.Domain, programs.Principal, programs.Widget)
	for name, kind := range map[string]acme.Kind{"Framework": acme.Framework, "muxed": acme.Muxed} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStack(t, engine.Current, acme.Plugin{Kind: kind})
			s.up(source(acme.Old).WithProvider("explicit")).write(source(acme.New).WithProvider("explicit"))
			require.True(t, s.run("preview").Failed, "without the upgrade")
			assert.Empty(t, s.upgrades("--no-read").Calls)
			assert.Equal(t, "new", s.state().Outputs()["stage"])
			s.assertSettled()
		})
	}
}

func TestChangedID(t *testing.T) {
	t.Parallel()
	old := deploy(t, programs.Principal(acme.Old).WithInput("reader", "principal", "${principal.id}"))
	old.write(programs.Principal(acme.New))

	old.each("a dependent that wants the old form blocks", func(t *testing.T, s stack) {
		s.write(programs.Principal(acme.New).WithInput("reader", "principal", "${principal.id}"))
		o := s.isStopped(report.Blocked)
		require.Len(t, o.Blocked, 1)
		assert.Contains(t, o.blocked()["reader"], `principal is given the ID of ServicePrincipal "principal", which changes`)
		assert.Contains(t, o.blocked()["reader"], "output objectId still holds the old value")
	})
	old.each("a rule that does the upgrader's work again blocks", func(t *testing.T, s stack) {
		o := s.isStopped(report.Blocked, "--rules", file(t, `
version: 1
provider: {name: acme, since: 2.0.0}
resources:
  acme:index/servicePrincipal:ServicePrincipal:
    rules:
      - rewrite: {path: id, match: '([0-9a-f-]{36})', to: '/servicePrincipals/$1'}
`))
		assert.Contains(t, o.blocked()["principal"], "would fail")
	})
	old.each("stale state that is already under the new version", func(t *testing.T, s stack) {
		s.up(programs.Principal(acme.New).WithOption("version", acme.Old, "password"))
		require.Contains(t, s.state().Resource("principal").Provider, "default_2_0_0")
		s.write(programs.Principal(acme.New)).upgrades()
		s.assertSettled()
	})
	old.each("the way back", func(t *testing.T, s stack) {
		before, o := s.state(), s.upgrades()
		output, err := s.Tool("sh", "-c", o.Undo).CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Equal(t, before.Deployment.Resources, s.state().Deployment.Resources)
		s.write(programs.Principal(acme.Old)).succeeds("preview", "--expect-no-changes")
	})
}

func TestAnIDThatAnUpdateChangedIsNoMigration(t *testing.T) {
	t.Parallel()
	repository := func(release acme.Release, name string) engine.Program {
		return engine.Program{Release: release, Resources: engine.Resources{
			"repo": programs.Resource("repository", engine.Map{"name": name}),
		}}
	}
	s := newStack(t, engine.Current, acme.Plugin{Unruly: true}).up(repository(acme.Old, "first")).up(repository(acme.Old, "second"))
	require.EqualValues(t, "first", s.state().Resource("repo").ID)
	// This rule never applies. It only makes the type one whose IDs could have been migrated.
	o := s.write(repository(acme.New, "second")).upgrades("--rules", file(t, `
version: 1
provider: {name: acme, since: 2.0.0}
resources:
  acme:index/repository:Repository:
    rules:
      - rewrite: {path: id, match: 'old-(.*)', to: '$1'}
`))
	assert.Empty(t, o.Migrates)
	assert.EqualValues(t, "first", s.state().Resource("repo").ID)
}
