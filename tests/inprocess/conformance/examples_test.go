package conformance_test

import (
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/conformance"
	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/inprocess/openstack"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

// acmePrograms has old inputs beside the name, dependencies first.
var acmePrograms = [][2]string{
	{"custom_domain", ``}, {"gateway", `'throttle': {'burst': 5}`}, {"certificate", `'subjects': [{'commonName': 'a.test'}]`},
	{"service_principal", ``}, {"service_principal_password", `'servicePrincipalId': '` + acme.UUID("example") + `'`},
	{"role_assignment", `'principal': '` + acme.UUID("example") + `'`},
	{"widget", ``}, {"queue", ``}, {"api_key", ``}, {"database", `'password': 'hush-password'`},
	{"dns_record", `'value': 'v'`}, {"network", `'region': 'eu'`}, {"bucket", ``},
	{"limiter", `'throttle': {'burst': 5}`}, {"zone", `'accountId': 'a1'`}, {"archive", `'retention': {'period': 3600}`}, {"portal", ``},
	{"instance", ``}, {"application", ``}, {"record", `'value': '192.0.2.1'`}, {"volume", `'zone': 'a', 'note': 'n'`},
	{"disk", `'size': 250`}, {"passphrase", ``}, {"firewall", ``}, {"managed_zone", ``}, {"ruleset", ``}, {"tunnel", `'origin': 'o'`},
	{"ledger", ``}, {"mailbox", `'owner': 'ann'`}, {"policy", `'statements': [{'actions': ['get'], 'tags': {'a': 'b'}}]`},
	{"job", ``}, {"cursor", ``}, {"lease", ``}, {"secret", `'value': 'hush-value'`},
}

func oldAcmeStates(t *testing.T, kind acme.Kind, c cloud.Cloud) map[string]direct.State {
	t.Helper()
	old, states := direct.Bare(t, acme.ProviderOf(kind, acme.Old, c), nil), map[string]direct.State{}
	for _, program := range acmePrograms {
		inputs := props(`{` + program[1] + `}`)
		inputs["name"] = resource.NewProperty("example")
		if password, has := inputs["password"]; has {
			inputs["password"] = resource.MakeSecret(password)
		}
		states[program[0]] = old.Create(acme.Token(program[0]), inputs)
	}
	return states
}

func schemaVersions(p info.Provider) map[tokens.Type]int {
	versions := map[tokens.Type]int{}
	for name, res := range p.Resources {
		versions[res.Tok] = p.P.ResourcesMap().Get(name).SchemaVersion()
	}
	return versions
}

// acmeOptions adds rules for the inputs whose outputs an upgrader renames, since it never sees inputs,
// and for a tunnel that has no origin.
func acmeOptions() []shim.Option {
	return append(acme.Plugin{Rules: true}.Options(),
		rulesFor(acme.Token("tunnel"), "{schemaVersion: 1, when: {schemaVersion: 0, missing: origin}}"),
		rulesFor(acme.Token("mailbox"), "{rename: {from: owner, to: contact}, only: inputs}"),
		rulesFor(acme.Token("policy"), "{rename: {from: 'statements[*].tags', to: 'statements[*].labels'}, only: inputs}"))
}

func TestAcmeConforms(t *testing.T) {
	for _, kind := range acme.Kinds() {
		t.Run(kind.String(), func(t *testing.T) {
			oldCloud, newCloud := cloud.Cloud{Dir: t.TempDir()}, cloud.Cloud{Dir: t.TempDir()}
			byName := oldAcmeStates(t, kind, oldCloud)
			old := acme.ProviderOf(kind, acme.Old, oldCloud)
			if kind == acme.Framework { // see TestAZoneOnTheFrameworkNeverSettles
				delete(old.Resources, "acme_zone")
				old.IgnoreMappings = []string{"acme_zone"}
				delete(byName, "zone")
			}
			var states []direct.State
			for _, program := range acmePrograms {
				if state, has := byName[program[0]]; has {
					states = append(states, state)
				}
			}
			exports, recordings := record(t, states...)
			schema := schemaOf(t, acme.ProviderOf(kind, acme.New, newCloud))
			// The upgrader of a lease needs a configured provider.
			subject := conformance.Bridged(acme.ProviderOf(kind, acme.New, newCloud), schema, acmeOptions()...).
				Configured(resource.PropertyMap{}).
				Accepting(conformance.KnownFailure{
					Type: acme.Token("role_assignment"), Check: "references", Path: "principal",
					Reason: "programs are to give it objectId",
				})
			conformance.Test(t, subject, conformance.Exports(exports), conformance.Recordings(recordings),
				conformance.Generated(schemaOf(t, old), conformance.Generator{
					Seed: 1, SchemaVersions: schemaVersions(old),
					Adjust: func(token tokens.Type, state *migrate.State) {
						if token == acme.Token("passphrase") { // upstream's default
							state.Inputs["number"], state.Outputs["number"] = resource.NewProperty(true), resource.NewProperty(true)
						}
						if state.Outputs.HasValue("stage") {
							state.Outputs["stage"] = resource.NewProperty("old")
						}
					},
				}))
			require.FileExists(t, oldCloud.Calls().Path)
			require.NoFileExists(t, newCloud.Calls().Path)
			require.FileExists(t, acme.Upgrades(newCloud).Path)
		})
	}
}

// The bridge configures an absent MaxItemsOne attribute as an empty list, which differs from any computed plan.
func TestAZoneOnTheFrameworkNeverSettles(t *testing.T) {
	c := cloud.Cloud{Dir: t.TempDir()}
	next := func() info.Provider { return acme.ProviderOf(acme.Framework, acme.New, c) }
	bare := direct.Bare(t, next(), nil)
	fresh := bare.Create(acme.Token("zone"), props(`{'name': 'fresh', 'account': {'id': 'a1'}}`))
	diff, err := bare.Diff(fresh, fresh.Inputs)
	require.NoError(t, err)
	require.Equal(t, []string{"plan"}, diff.GetDiffs(), "with no shim and no upgrade")

	report := run(t, checks.Bridged(next(), schemaOf(t, next()), acmeOptions()), exported(t, oldAcmeStates(t, acme.Framework, c)["zone"]))
	require.Equal(t, "plan", failureOf(t, report, checks.NoCloudCall).Path)
	require.Len(t, failures(report), 1)
}

func nativeSchema(t *testing.T, version string) []byte {
	t.Helper()
	resp, err := (&native.Provider{Name: "acme", Version: version}).GetSchema(t.Context(), nil)
	require.NoError(t, err)
	return []byte(resp.GetSchema())
}

// oldNote has a secret input and a secret output.
func oldNote(t *testing.T) direct.State {
	t.Helper()
	inputs := props(`{'name': 'memo', 'text': 'hush-text', 'tag': 'red'}`)
	encoded, err := rpc.Encode(inputs)
	require.NoError(t, err)
	old := &native.Provider{Name: "acme", Version: native.Old, Cloud: cloud.Cloud{Dir: t.TempDir()}}
	resp, err := old.Create(t.Context(), &pulumirpc.CreateRequest{Properties: encoded})
	require.NoError(t, err)
	outputs, err := rpc.Decode(resp.GetProperties())
	require.NoError(t, err)
	inputs["text"] = resource.MakeSecret(inputs["text"])
	outputs["text"], outputs["key"] = inputs["text"], resource.MakeSecret(outputs["key"])
	return direct.State{Type: native.Note, ID: resp.GetId(), Inputs: inputs, Outputs: outputs}
}

func newNative(t *testing.T) *native.Provider {
	t.Helper()
	return &native.Provider{Name: "acme", Version: native.New, Cloud: cloud.Cloud{Dir: t.TempDir()}}
}

func TestNativeProviderConforms(t *testing.T) {
	server, rules := newNative(t), shim.WithRuleFile([]byte(native.Rules))
	exports, recordings := record(t, oldNote(t))
	conformance.Test(t, conformance.Native(server, rules), conformance.Exports(exports), conformance.Recordings(recordings),
		conformance.Generated(nativeSchema(t, native.Old), conformance.Generator{Seed: 1}))
	require.NoFileExists(t, server.Cloud.Calls().Path)

	report := run(t, checks.Native(server, []shim.Option{rules}), checks.Exports(exports), checks.Recordings(recordings))
	require.Len(t, report.Resources, 4)
	for _, r := range report.Resources {
		require.Empty(t, r.Skipped, r.Name)
	}
}

func TestOpenStackConforms(t *testing.T) {
	swift := openstack.NewSwift(t)
	old := direct.Bare(t, openstack.OldProvider(), nil).Create(openstack.Container,
		props(`{'name': 'photos', 'versioning': {'type': 'versions', 'location': 'archive'}}`))
	exports, recordings := record(t, old)
	schema := schemaOf(t, openstack.Provider())
	subject := conformance.Bridged(openstack.Provider(), schema,
		rulesFor(openstack.Container, "{rename: {from: versioning, to: versioningLegacy}, only: inputs, when: {is: {versioning: object}}}"))
	t.Run("upgrade", func(t *testing.T) {
		conformance.Test(t, subject, conformance.Exports(exports), conformance.Recordings(recordings),
			conformance.Generated(schemaOf(t, openstack.OldProvider()), conformance.Generator{Seed: 1, SchemaVersions: schemaVersions(openstack.OldProvider())}))
	})
	t.Run("same release", func(t *testing.T) {
		conformance.Test(t, subject, conformance.Generated(schema, conformance.Generator{Seed: 1, PerType: 2}))
	})
	require.Empty(t, swift.Requests())
}
