package shim

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// emptyOf is an empty stack whose releases are all of one kind, and bare.
func emptyOf(kind acme.Kind) fixture {
	return empty.then(func(s *engine.Stack) error {
		return errors.Join(s.Install(acmetest.Plugin{Kind: kind, Release: acme.Old}), s.Install(acmetest.Plugin(bareOf(kind))))
	})
}

func bareOf(kind acme.Kind) acme.Plugin { return acme.Plugin{Kind: kind, Release: acme.New} }

func shimmedOf(kind acme.Kind) acme.Plugin {
	return acme.Plugin{Kind: kind, Release: acme.New, Shim: true}
}

// estate is everything that TestEveryKind upgrades, in one stack because each run of the engine is slow.
var estate = programs.Join(programs.Domain, programs.Principal, programs.Upgraded)

// estateUpgrades is each upgrader that the estate needs, once.
var estateUpgrades = []acme.Upgrade{
	{Kind: "service_principal", ID: oldID, From: 0},
	{Kind: "ledger", ID: "books", From: 1},
	{Kind: "ledger", ID: "books", From: 2},
	{Kind: "ledger", ID: "books", From: 3},
	{Kind: "mailbox", ID: "sales", From: 1},
	{Kind: "policy", ID: "access", From: 1},
	{Kind: "job", ID: "nightly", From: 1},
	{Kind: "cursor", ID: "feed", From: 1},
	{Kind: "lease", ID: "office", From: 1},
}

// estateOutputs has an output that migrating gives each stale resource.
var estateOutputs = map[string]struct {
	key   string
	value any
}{
	"domain":    {"verifications", []any{engine.Map{"methods": []any{engine.Map{"name": "cname", "record": "verify.shop.test"}}}}},
	"principal": {"id", newID},
	"password":  {"servicePrincipalId", newID},
	"ledger":    {"trail", "1234"},
	"mailbox":   {"email", "sales@shop.test"},
	"policy":    {"statements", programs.Statements(acme.New)},
	"job":       {"stage", "new"},
	"cursor":    {"stage", "new"},
	"lease":     {"stage", "new"},
}

func TestEveryKind(t *testing.T) {
	t.Parallel()
	scenarios := map[string]func(*testing.T, acme.Kind, fixture){
		"upgrade":                  upgradesAndSettles,
		"upgrade, oldest CLI":      upgradesOnTheOldestCLI,
		"upgrade without the shim": breaksWithoutTheShim,
		"delete":                   deletesStaleState,
		"newer than the provider":  refusesNewerState,
	}
	for _, kind := range acme.Kinds() {
		withDelta := emptyOf(kind).deploying(estate)
		for delta, from := range map[string]fixture{"delta": withDelta, "no delta": withDelta.edited(engine.State.StripDeltas)} {
			for name, scenario := range scenarios {
				parallel(t, kind.String()+"/"+delta+"/"+name, func(t *testing.T) { scenario(t, kind, from) })
			}
		}
	}
}

func assertEstateMigrates(s stack, kind acme.Kind) {
	t, stale := s.t, slices.Collect(maps.Keys(estateOutputs))
	before := s.export()
	preview := s.run("preview")
	for _, result := range []engine.Result{preview, s.up()} {
		assertStateOnly(t, result, stale...)
		assert.ElementsMatch(t, estateUpgrades, acmetest.Upgrades(result))
	}
	assert.Equal(t, "verify.shop.test", preview.Step("record").Inputs["value"])

	after := s.export()
	for name, want := range estateOutputs {
		for _, outputs := range []engine.Map{preview.Step(name).Outputs, after.Resource(name).Outputs} {
			if set, isSet := want.value.([]any); isSet {
				assert.ElementsMatch(t, set, outputs[want.key], name)
			} else {
				assert.Equal(t, want.value, outputs[want.key], name)
			}
		}
	}
	assert.Equal(t, engine.Map{"trail": "1234", "email": "sales@shop.test"}, after.Outputs())
	assert.Equal(t, "ann", after.Resource("mailbox").Outputs["contact"])
	assert.NotContains(t, after.Resource("mailbox").Outputs, "address")
	assert.Equal(t, before.Resource("password").Outputs["value"], after.Resource("password").Outputs["value"])

	// Only the SDK has timeouts in __meta, and only the Plugin Framework private state.
	for name, keeps := range map[string]bool{"job": !kind.OnFramework(acme.New, "job"), "cursor": kind.OnFramework(acme.New, "cursor")} {
		want := meta(t, before, name)
		assert.Equal(t, keeps, len(want) > 1, "%s had %v", name, want)
		want["schema_version"] = "2"
		assert.Equal(t, want, meta(t, after, name))
	}
	assert.Empty(t, acmetest.Upgrades(s.assertSettled()))
}

func meta(t *testing.T, state engine.State, name string) engine.Map {
	t.Helper()
	var fields engine.Map
	text, _ := state.Resource(name).Outputs["__meta"].(string)
	require.NoError(t, json.Unmarshal([]byte(text), &fields))
	return fields
}

func upgradesAndSettles(t *testing.T, kind acme.Kind, from fixture) {
	s := from.upgrade(t, shimmedOf(kind))
	assertEstateMigrates(s, kind)

	// The cursor's Read fails without its private state.
	refresh := s.run("refresh", "--skip-preview")
	assert.Empty(t, refresh.Writes())
	assert.Empty(t, acmetest.Upgrades(refresh))
	assert.EqualValues(t, newID, s.export().Resource("principal").ID)

	s.install(bareOf(kind))
	assert.Empty(t, acmetest.Upgrades(s.assertSettled()))
}

func upgradesOnTheOldestCLI(t *testing.T, kind acme.Kind, from fixture) {
	s := from.upgrade(t, shimmedOf(kind))
	s.CLI = engine.Oldest
	assertEstateMigrates(s, kind)

	// With no refresh between, this is the very state that the shim wrote. The engine still has the
	// old ID, which only the shim translates, so the program spells out the new one.
	s.install(bareOf(kind))
	s.write(estate(acme.New).WithInput("password", "servicePrincipalId", newID))
	assert.Empty(t, acmetest.Upgrades(s.assertSettled()))
}

func breaksWithoutTheShim(t *testing.T, kind acme.Kind, from fixture) {
	s := from.upgrade(t, bareOf(kind))
	assert.Contains(t, messages(s.fail("preview"), "password"), rejectedID)

	// With the ID put right by hand, the preview gets far enough to show that the other outputs are stale.
	s.write(estate(acme.New).WithInput("password", "servicePrincipalId", newID))
	preview := s.run("preview")
	assert.NotEqual(t, "verify.shop.test", preview.Step("record").Inputs["value"])
	assert.Equal(t, "1", preview.Step("ledger").Outputs["trail"])
	assert.NotContains(t, preview.Step("mailbox").Outputs, "email")
	for _, name := range []string{"job", "cursor", "lease"} {
		assert.Equal(t, "old", preview.Step(name).Outputs["stage"], name)
	}
}

func deletesStaleState(t *testing.T, kind acme.Kind, from fixture) {
	stale := from.edited(repointed)
	s := stale.upgrade(t, shimmedOf(kind))
	existing := s.objects()
	result := s.run("destroy", "--skip-preview")
	assert.Len(t, result.Calls, len(existing))
	assert.ElementsMatch(t, estateUpgrades, acmetest.Upgrades(result))
	assert.Empty(t, s.objects())

	// The bridge runs upgraders before a Delete only on the SDK.
	if kind.OnFramework(acme.New, "service_principal") {
		s := stale.upgrade(t, bareOf(kind))
		s.fail("destroy", "--skip-preview", "--continue-on-error")
		assert.Contains(t, s.objects(), "service_principal "+oldID)
	}
}

func refusesNewerState(t *testing.T, kind acme.Kind, from fixture) {
	s := from.open(t, shimmedOf(kind))
	state := s.export()
	state.Resource("ledger").Outputs["__meta"] = `{"schema_version":"7"}`
	require.NoError(t, s.Import(state))
	s.write(estate(acme.New))

	result := s.fail("up", "--skip-preview")
	assert.Regexp(t, `cannot migrate ledger "ledger": .*version 7, which is newer than this provider's 4`, messages(result, "ledger"))
	assert.Contains(t, messages(result, "ledger"), "Its state is unchanged.")
	assert.Empty(t, result.Calls)
	assert.Equal(t, state.Resource("ledger"), s.export().Resource("ledger"))
}
