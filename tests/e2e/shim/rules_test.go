package shim

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var ruled = deployed(programs.Domain, programs.Certificate, programs.Ruled, programs.Address, programs.Configured)

// migratedOutputs is what programs must see of each resource in [ruled]; nil stands for no value.
func migratedOutputs(before engine.State) map[string]engine.Map {
	methods := engine.Map{"methods": []any{engine.Map{"name": "cname", "record": "verify.shop.test"}}}
	return map[string]engine.Map{
		"domain":       {"verifications": []any{methods}, "verification": nil},
		"limiter":      {"throttle": []any{engine.Map{"burst": 5000.0}}},
		"web":          {"subject": engine.Map{"commonName": "a.test"}, "subjects": nil},
		"instance":     {"dbName": before.Resource("instance").Outputs["name"], "name": nil},
		"application":  {"clientId": "c1", "applicationId": nil},
		"zone":         {"account": engine.Map{"id": "a1"}, "plan": engine.Map{"legacyId": "free"}, "accountId": nil},
		"archive":      {"retention": engine.Map{"period": "3600"}},
		"portal":       {"corsHeaders": nil},
		"disk":         {"size": 250.0, "eraseSignature": false},
		"passphrase":   {"numeric": true},
		"firewall":     {"labels": engine.Map{}},
		"ruleset":      {"name": "main"},
		"tunnel":       {"origin": "o.test"},
		"managed_zone": {"zoneId": acme.ZoneID},
		"address":      {"content": "192.0.2.1", "value": nil},
	}
}

func TestRuleFile(t *testing.T) {
	t.Parallel()
	for name, from := range map[string]fixture{"delta": ruled, "no delta": ruled.edited(engine.State.StripDeltas)} {
		parallel(t, name, func(t *testing.T) {
			s := from.upgrade(t, withRules)
			before := s.export()
			want := migratedOutputs(before)
			for _, result := range []engine.Result{s.run("preview"), s.up()} {
				assert.Equal(t, updates(slices.Collect(maps.Keys(want))...), result.Changes())
				assert.Equal(t, []cloud.Call{{Op: cloud.Read, Kind: "managed_zone", Key: "main"}}, result.Calls)
				assert.Empty(t, acmetest.Upgrades(result))
				assert.Equal(t, "verify.shop.test", result.Step("record").Inputs["value"])
				for name, outputs := range want {
					assertHolds(t, outputs, result.Step(name).Outputs, name)
					assert.Equal(t, 1, strings.Count(messages(result, name), stateOnly), "log lines on %s", name)
				}
			}

			after := s.export()
			for name, outputs := range want {
				assertHolds(t, outputs, after.Resource(name).Outputs, name)
			}
			assert.Equal(t, engine.Map{"dbName": want["instance"]["dbName"], "__defaults": []any{"dbName"}}, after.Resource("instance").Inputs)
			assert.Contains(t, after.Resource("ruleset").Outputs["__meta"], `"schema_version":"0"`)
			assert.Contains(t, after.Resource("tunnel").Outputs["__meta"], `"schema_version":"1"`)
			assert.Equal(t, acme.Token("address_record"), after.Resource("address").Type)

			provider := after.Resource("assumed")
			assert.Equal(t, before.Resource("assumed").ID, provider.ID, "the provider is not replaced")
			assert.Contains(t, provider.Inputs["assumeRole"], `"roleArn":"x"`)
			signIns, err := acme.SignIns(s.Cloud).Since(0)
			require.NoError(t, err)
			assert.Equal(t, cloud.Object{"api_token": programs.ProviderToken, "assume_role": []any{cloud.Object{"role_arn": "x"}}}, signIns[len(signIns)-1])
			s.assertRuledSecretsKept()

			assertStateOnly(t, s.up())
			// Only the shim knows the old name of the token.
			s.write(renamingToken(from.program(acme.New)))
			s.install(bare)
			onBare := s.run("preview")
			assertStateOnly(t, onBare)
			assert.Empty(t, acmetest.Upgrades(onBare))
		})
	}
	parallel(t, "fresh resources", func(t *testing.T) {
		s := empty.open(t, withRules)
		s.write(ruled.program(acme.New))
		s.up()
		assert.Empty(t, acmetest.Upgrades(s.assertSettled()))
		s.assertRuledSecretsKept()
	})
}

func TestRuleFileOnTheFrameworkAndTheOldestCLI(t *testing.T) {
	t.Parallel()
	from := emptyOf(acme.Framework).deploying(func(release acme.Release) engine.Program {
		p := ruled.program(release)
		delete(p.Resources, "zone") // see TestAZoneOnTheFrameworkNeverSettles
		return p
	})
	s := from.upgrade(t, acme.Plugin{Kind: acme.Framework, Release: acme.New, Shim: true, Rules: true})
	s.CLI = engine.Oldest
	want := migratedOutputs(s.export())
	delete(want, "zone")
	result := s.up()
	assert.Equal(t, updates(slices.Collect(maps.Keys(want))...), result.Changes())
	assert.Empty(t, result.Writes())
	for name, outputs := range want {
		assertHolds(t, outputs, result.Step(name).Outputs, name)
	}
	s.assertRuledSecretsKept()
	s.assertSettled()
}

func TestWithoutTheRuleFile(t *testing.T) {
	t.Parallel()
	program := renamingToken(ruled.program(acme.New))
	failures := map[string]string{
		"zone":    "missing expected [",
		"ruleset": "State version 3 is greater than schema version 0",
		"tunnel":  "version 0 had a list",
	}
	for name, want := range failures {
		parallel(t, name+" fails", func(t *testing.T) {
			s := ruled.open(t, bare)
			s.write(only(program, name))
			assert.Contains(t, s.fail("preview").Output, want)
		})
	}
	parallel(t, "the shim alone refuses a restarted numbering", func(t *testing.T) {
		s := ruled.open(t, shimmed)
		s.write(only(program, "ruleset"))
		assert.Contains(t, messages(s.fail("preview"), "ruleset"), "needs a `schemaVersion` rule")
	})
	parallel(t, "the rest is replaced, updated or stale", func(t *testing.T) {
		s := ruled.open(t, bare)
		rest := slices.DeleteFunc(slices.Collect(maps.Keys(program.Resources)), func(name string) bool { return failures[name] != "" })
		s.write(only(program, rest...))
		preview := s.run("preview")
		for _, name := range []string{"instance", "passphrase", "address", "logs"} {
			assert.Contains(t, preview.Changes()[name], "replace", name)
		}
		for _, name := range []string{"portal", "firewall"} {
			assert.Equal(t, "update", preview.Changes()[name], name)
		}
		for name, stale := range map[string]engine.Map{
			"domain":       {"verifications": nil},
			"web":          {"subject": nil},
			"limiter":      {"throttle": engine.Map{"burst": 5000.0}},
			"application":  {"clientId": nil},
			"archive":      {"retention": engine.Map{"period": 3600.0}},
			"disk":         {"eraseSignature": nil},
			"managed_zone": {"zoneId": 1234567890123456800.0},
		} {
			assert.EqualValues(t, "same", preview.Step(name).Op, name)
			assertHolds(t, stale, preview.Step(name).Outputs, name)
		}
	})
}

func TestRulesInGo(t *testing.T) {
	t.Parallel()
	s := deployed(programs.Database).upgrade(t, acme.Plugin{Release: acme.New, Shim: true, GoRules: true})
	assertStateOnly(t, s.up(), "db")
	assertHolds(t, engine.Map{
		"adminPassword": engine.Secret(programs.DatabasePassword), "password": nil,
		"connectionString": engine.Secret(acme.SecretPrefix + "dsn-orders"), "dsn": nil,
	}, s.export().Resource("db").Outputs, "db")
	s.assertNothingInPlainText()
	s.assertSettled()
}

// Refresh and destroy send the stored type to the provider that is recorded in state.
func TestFormerType(t *testing.T) {
	t.Parallel()
	s := deployed(programs.Address).edited(repointed).open(t, bare)
	assert.Contains(t, s.fail("refresh", "--skip-preview").Output, "unrecognized resource type")
	s.install(withRules)
	s.run("refresh", "--skip-preview")
	address := s.export().Resource("address")
	assert.Equal(t, acme.Token("record"), address.Type)
	assertHolds(t, engine.Map{"content": "192.0.2.1", "value": nil}, address.Outputs, "address")
	assert.Equal(t, []string{"delete address_record www"}, s.run("destroy", "--skip-preview").Writes())
}

func TestRuleFileThatDoesNotFitTheSchema(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ token, target, want string }{
		"type token":  {"acme:index/volume:Volum", "location", `rule file:3: .*did you mean "acme:index/volume:Volume"\?`},
		"target path": {"acme:index/volume:Volume", "locaton", `rule file:5: .*locaton.*did you mean "?location`},
	} {
		parallel(t, name, func(t *testing.T) {
			s := empty.open(t, acme.Plugin{
				Release: acme.New, Shim: true,
				RuleFile: "version: 1\nresources:\n  " + c.token + ":\n    rules:\n      - rename: {from: zone, to: " + c.target + "}\n",
			})
			s.write(programs.Volume(acme.New))
			result := s.fail("up", "--skip-preview")
			assert.Regexp(t, c.want, result.Output)
			assert.Empty(t, result.Calls)
		})
	}
}

// only keeps the named resources. A preview plans to delete the others without asking the provider.
func only(p engine.Program, names ...string) engine.Program {
	kept := engine.Program{Release: p.Release}
	for _, name := range names {
		kept = kept.With(name, p.Resources[name])
	}
	return kept
}

// renamingToken gives the secret of [programs.Configured] its new name.
func renamingToken(p engine.Program) engine.Program {
	p = p.WithInput("assumed", "apiToken", p.Resources["assumed"].Properties["token"])
	delete(p.Resources["assumed"].Properties, "token")
	return p
}

// assertHolds checks some of a resource's properties.
func assertHolds(t *testing.T, want, got engine.Map, name string) {
	t.Helper()
	for key, v := range want {
		assert.Equal(t, v, got[key], "%s.%s", name, key)
	}
}

// assertRuledSecretsKept checks that the secrets of [ruled] are still in state, and nowhere in plain text.
func (s stack) assertRuledSecretsKept() {
	s.t.Helper()
	state := s.export()
	assert.Equal(s.t, engine.Secret(acme.SecretPrefix+"main"), state.Resource("passphrase").Outputs["result"])
	assert.Equal(s.t, engine.Secret(programs.ProviderToken), state.Resource("assumed").Inputs["token"])
	s.assertNothingInPlainText()
}

func (s stack) assertNothingInPlainText() {
	s.t.Helper()
	assert.Empty(s.t, s.leaks())
}
