package conformance_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/tests/internal/direct"
)

// encrypted exports some states without their secrets, beside one that always migrates.
func encrypted(t *testing.T, states ...direct.State) checks.Source {
	t.Helper()
	states = append(states, stored("Plain", "p1", `{}`, `{}`))
	return checks.Exports(write(t, filepath.Join(t.TempDir(), "stack.json"), export(t, true, states...)))
}

func withPlain(d directory) directory {
	d["Plain"] = &schema.Resource{Schema: attributes{"title": text()}}
	return d
}

// withSecrets marks some properties, in the inputs and the outputs.
func withSecrets(state direct.State, keys ...resource.PropertyKey) direct.State {
	for _, key := range keys {
		for _, m := range []resource.PropertyMap{state.Inputs, state.Outputs} {
			if m.HasValue(key) {
				m[key] = resource.MakeSecret(m[key])
			}
		}
	}
	return state
}

func block(attrs attributes) *schema.Schema {
	return &schema.Schema{Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{Schema: attrs}}
}

func TestAStandInHidesNoUpgraderThatFailsOnSomethingElse(t *testing.T) {
	for name, upgrade := range map[string]func(object) error{
		"the type is named like the secret": func(object) error { return errors.New("no such region") },
		"it needs the secret to be there": func(state object) error {
			_ = state["key"].(string)
			return errors.New("no such region")
		},
	} {
		t.Run(name, func(t *testing.T) {
			next := withPlain(directory{"Key": upgraded(attributes{"key": text(), "state": text()}, upgrade)})
			key := withSecrets(stored("Key", "k1", `{'key': 'hush-hush', 'state': 'on'}`, `{}`), "key")
			subject := next.subject(t)
			subject.Config = resource.PropertyMap{}
			require.Equal(t, []string{"Key migrates"}, places(failures(run(t, subject, encrypted(t, key)))))
		})
	}
}

func TestAStandInHidesNoSecretThatTheUpgradeLoses(t *testing.T) {
	next := withPlain(directory{"Login": {Schema: attributes{"admin_password": matching(".*")}}})
	login := encrypted(t, withSecrets(stored("Login", "l1", `{'password': 'hush-hush'}`, `{}`), "password"))
	with := func(rule string) []string {
		return places(failures(run(t, next.subject(t, rulesFor(dirType("Login"), rule)), login)))
	}
	require.Empty(t, with("rename: {from: password, to: adminPassword}"))
	require.Contains(t, with("{rename: {from: password, to: adminPassword}, only: inputs}"),
		"Login no-replacement adminPassword")
}

func TestAStandInReplacesOnlyTheSecretInABlock(t *testing.T) {
	login := func(inputs string, isWholeOutputSecret bool) checks.Source {
		state := stored("Database", "d1", inputs, `{}`)
		withSecrets(direct.State{
			Inputs: state.Inputs["login"].ObjectValue(), Outputs: state.Outputs["login"].ObjectValue(),
		}, "password")
		if isWholeOutputSecret {
			state.Outputs["login"] = resource.MakeSecret(state.Outputs["login"])
		}
		return encrypted(t, state)
	}
	next := withPlain(directory{"Database": {Schema: attributes{
		"login": block(attributes{"password": matching("BEGIN .*"), "user": matching("[a-z]+")}),
	}}})
	for _, whole := range []bool{false, true} {
		report := run(t, next.subject(t), login(`{'login': {'password': 'hush', 'user': 'ann'}}`, whole))
		require.Empty(t, failures(report))
		report = run(t, next.subject(t), login(`{'login': {'password': 'hush', 'user': 'Ann'}}`, whole))
		require.Contains(t, failureOf(t, report, checks.InputsAccepted).Problem, "user")
		report = run(t, next.subject(t), login(`{'login': {'password': 'hush', 'user': 'ann', 'realm': 'a'}}`, whole))
		require.Contains(t, places(failures(report)), "Database check-accepts-inputs login.realm")
	}
}

func TestAStandInHasTheTypeOfItsNewName(t *testing.T) {
	next := withPlain(directory{"Vault": {Schema: attributes{
		"unseal_keys": {Type: schema.TypeMap, Optional: true, Elem: text()},
	}}})
	vault := withSecrets(stored("Vault", "v1", `{'shares': {'first': 'hush'}}`, `{}`), "shares")
	rule := rulesFor(dirType("Vault"), "rename: {from: shares, to: unsealKeys}")
	require.Empty(t, failures(run(t, next.subject(t, rule), encrypted(t, vault))))
}
