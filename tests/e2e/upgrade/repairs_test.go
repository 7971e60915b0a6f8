package upgrade

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

type object = engine.Map

var unaidedPlugin = acme.Plugin{Kind: acme.Muxed, Unaided: true}

// An unaided is a resource whose upgrade has no rule. Its name input is its logical name.
type unaided struct {
	kind, formerly string
	// old and new are the program's inputs.
	old, new object
	// stored and wanted are some of the outputs. A nil value is an absent one.
	stored, wanted object
}

type unaidedStack map[string]unaided

func (all unaidedStack) program(release acme.Release) engine.Program {
	p := engine.Program{Release: release}
	for name, u := range all {
		r := engine.Resource{Type: acme.Token(u.kind), Properties: u.new}
		if release == acme.Old {
			r.Properties = u.old
		}
		if u.formerly != "" && release == acme.Old {
			r.Type = acme.Token(u.formerly)
		}
		p = p.With(name, r).WithInput(name, "name", name)
	}
	return p
}

// onlyNew is the old program with one resource on the new release.
func (all unaidedStack) onlyNew(name string) engine.Program {
	return all.program(acme.Old).With(name, all.program(acme.New).Resources[name]).WithOption("version", acme.New, name)
}

// run deploys the old program, writes the new one, and tests state with and without deltas.
func (all unaidedStack) run(t *testing.T, test func(t *testing.T, s stack, hasDeltas bool)) {
	t.Helper()
	t.Parallel()
	old := newStack(t, engine.Current, unaidedPlugin).up(all.program(acme.Old))
	old.succeeds("refresh", "--skip-preview") // the SDK stores its blanks on a read
	state := old.state()
	for name, u := range all {
		outputs := state.Resource(name).Outputs
		assertHolds(t, u.stored, outputs, name)
		require.Contains(t, outputs, engine.DeltaKey, name)
		require.NotContains(t, outputs, "__meta", name)
	}
	old.write(all.program(acme.New))
	old.each("with deltas", func(t *testing.T, s stack) { test(t, s, true) })
	old.each("without deltas", func(t *testing.T, s stack) { test(t, s.edit((*engine.State).StripDeltas), false) })
}

func assertHolds(t *testing.T, want, outputs object, name string) {
	t.Helper()
	for key, value := range want {
		assert.Equal(t, value, outputs[key], "%s.%s", name, key)
	}
}

func (all unaidedStack) assertRepaired(s stack, flags ...string) {
	s.t.Helper()
	assert.Empty(s.t, s.upgrades(flags...).Left)
	state := s.state()
	for name, u := range all {
		assert.Equal(s.t, acme.Token(u.kind), state.Resource(name).Type)
		assertHolds(s.t, u.wanted, state.Resource(name).Outputs, name)
	}
	s.assertSettled()
}

// bare runs plain Pulumi on a copy of the stack.
func (s stack) bare(args ...string) engine.Result {
	s.t.Helper()
	return s.MustClone(s.t).Try(s.t, args...)
}

var leafCertificate = unaided{
	kind:   "leaf_certificate",
	old:    object{"subjects": []any{object{"commonName": "a.test"}}},
	new:    object{"subject": object{"commonName": "a.test"}},
	stored: object{"subjects": []any{object{"commonName": "a.test", "country": ""}}, "dnsNames": []any{}, "isCaCertificate": nil},
	wanted: object{"subject": object{"commonName": "a.test"}, "subjects": nil, "isCaCertificate": false, "certPem": "pem-of-cert"},
}

var accessApp = unaided{
	kind:   "access_app",
	old:    object{"policies": []any{"p1", "p2"}},
	new:    object{"policies": []any{object{"id": "p1"}, object{"id": "p2"}}},
	stored: object{"policies": []any{"p1", "p2"}},
	wanted: object{"policies": []any{object{"id": "p1"}, object{"id": "p2"}}},
}

var advancedCluster = unaided{
	kind: "advanced_cluster", formerly: "cluster",
	old:    object{"region": "north"},
	new:    object{"specs": []any{object{"region": "north"}}},
	stored: object{"region": "north"},
	wanted: object{"specs": []any{object{"region": "north"}}, "region": nil},
}

var mount = unaided{kind: "mount", formerly: "backend", new: object{"type": "pki"}, wanted: object{"type": "pki"}}

var secretStore = unaided{
	kind:   "secret_store",
	old:    object{"replication": object{"automatic": true}},
	new:    object{"replication": object{"auto": object{}}},
	stored: object{"replication": object{"automatic": true}},
}

var nonce = unaided{
	kind: "nonce", old: object{"number": false}, new: object{"number": false},
	stored: object{"number": false}, wanted: object{"number": false},
}

var headerRule = unaided{
	kind:   "header_rule",
	old:    object{"headers": []any{object{"name": "X-One", "value": "1"}}},
	new:    object{"headers": object{"X-One": object{"value": "1"}}},
	stored: object{"headers": []any{object{"name": "X-One", "value": "1"}}},
	wanted: object{"headers": object{"X-One": object{"value": "1"}}},
}

var account = unaided{
	kind: "account", old: object{"mustChange": false}, new: object{"mustChange": "false"},
	stored: object{"id": "LOC1", "mustChange": false}, wanted: object{"id": "org.a1", "mustChange": "false"},
}

func TestRepairsOfWhatWouldChange(t *testing.T) {
	all := unaidedStack{
		"ca":     mount,
		"topic":  {kind: "topic", stored: object{"region": nil}, wanted: object{"region": acme.HomeRegion}},
		"stream": {kind: "stream", stored: object{"region": nil}, wanted: object{"region": acme.HomeRegion}},
		"store":  secretStore,
	}
	all.run(t, func(t *testing.T, s stack, _ bool) {
		changes := s.bare("preview").Changes()
		assert.Contains(t, changes["ca"], "replace")
		assert.Contains(t, changes["store"], "replace")
		assert.Equal(t, "update", changes["topic"])
		assert.Equal(t, "update", changes["stream"])
		assert.Contains(t, s.write(all.onlyNew("topic")).bare("up", "--skip-preview").Output, "nothing to update")

		all.assertRepaired(s.write(all.program(acme.New)))
		replication, _ := s.state().Resource("store").Outputs["replication"].(object)
		assert.NotNil(t, replication["auto"])
		assert.NotContains(t, replication, "automatic")
	})
}

func TestRepairOfBlanksAndADefault(t *testing.T) {
	all := unaidedStack{"cert": leafCertificate}
	all.run(t, func(t *testing.T, s stack, _ bool) {
		assert.Contains(t, s.bare("preview").Changes()["cert"], "replace")
		s.each("with reads", func(_ *testing.T, s stack) { all.assertRepaired(s) })
		s.each("without reads", func(_ *testing.T, s stack) { all.assertRepaired(s, "--no-read") })
	})
}

func TestRepairsOfWhatWouldFail(t *testing.T) {
	all := unaidedStack{"app": accessApp, "nonce": nonce, "rule": headerRule}
	all.run(t, func(t *testing.T, s stack, _ bool) {
		for name := range all { // the first error ends a preview
			result := s.write(all.onlyNew(name)).run("preview")
			assert.True(t, result.Failed, name)
			assert.NotEmpty(t, result.Messages[name], result.Output)
		}
		before := s.write(all.program(acme.New)).state().Resource("nonce").Outputs

		all.assertRepaired(s)
		after := s.state().Resource("nonce").Outputs
		assert.Equal(t, before["result"], after["result"])
		assert.Contains(t, after["__meta"], `"schema_version":"2"`)
	})
}

func TestRepairOfAShapeThatCrashesTheProvider(t *testing.T) {
	all := unaidedStack{"main": advancedCluster}
	all.run(t, func(t *testing.T, s stack, _ bool) {
		result := s.bare("preview")
		assert.True(t, result.Failed)
		assert.Contains(t, result.Output, "index out of range")
		all.assertRepaired(s)
	})
}

func TestRepairOfASkippedUpgrader(t *testing.T) {
	all := unaidedStack{"a1": account}
	all.run(t, func(t *testing.T, s stack, hasDeltas bool) {
		edited := all.program(acme.New).WithInput("a1", "comment", "edited")
		if result := s.write(edited).bare("up", "--skip-preview"); hasDeltas {
			assert.NotEmpty(t, acmetest.Upgrades(result), "a delta shows the bridge that the state is at version 0")
		} else {
			assert.Contains(t, result.Output, `ID "LOC1" does not start with org.`)
		}

		all.assertRepaired(s.write(all.program(acme.New)))
		assert.EqualValues(t, "org.a1", s.state().Resource("a1").ID)
		assert.Equal(t, []string{"update account a1"}, s.write(edited).succeeds("up", "--skip-preview").Writes())
	})
}

func TestUnlabelledStateThatFitsBothVersions(t *testing.T) {
	all := unaidedStack{"cache": {kind: "cache", stored: object{"ttl": 5.0}, wanted: object{"ttl": 300.0}}}
	all.run(t, func(t *testing.T, s stack, hasDeltas bool) {
		result := s.bare("up", "--skip-preview")
		assert.Equal(t, 5.0, result.Step("cache").Outputs["ttl"], result.Output)
		if hasDeltas { // they show the bridge that the state is at version 0
			all.assertRepaired(s)
			return
		}
		assert.Empty(t, acmetest.Upgrades(result))

		s.each("the old plugin decides", func(_ *testing.T, s stack) { all.assertRepaired(s, "--no-read") })
		s.each("a read decides", func(_ *testing.T, s stack) { all.assertRepaired(s.withoutOldPlugin()) })
		s.each("nothing decides", func(t *testing.T, s stack) {
			o := s.withoutOldPlugin().isStopped(report.Blocked, "--no-read")
			assert.Contains(t, o.blocked()["cache"], "`schemaVersion` rule")
		})
	})
}

func TestUnlabelledStateThatHasWhatTheUpgraderMakes(t *testing.T) {
	hash := object{"hash": "${password.bcryptHash}"}
	all := unaidedStack{"password": {kind: "hashed_password"}, "login": {kind: "login", old: hash, new: hash}}
	all.run(t, func(t *testing.T, s stack, _ bool) {
		assert.Contains(t, s.bare("up", "--skip-preview", "--refresh", "--run-program").Changes()["login"], "replace")

		before, o := s.state().Resource("password").Outputs, s.upgrade("--yes")
		after := s.state().Resource("password").Outputs
		assert.Equal(t, before["bcryptHash"], after["bcryptHash"])
		assert.Equal(t, before["result"], after["result"])
		if o.Status == report.Blocked {
			assert.Contains(t, o.text, "schemaVersion")
			return
		}
		require.Equal(t, report.Upgraded, o.Status)
		s.assertSettled()
		s.succeeds("refresh", "--skip-preview")
		assert.Equal(t, before["bcryptHash"], s.state().Resource("password").Outputs["bcryptHash"])
	})
}
