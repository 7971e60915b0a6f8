package conformance_test

import (
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

func TestTheSeedDecidesTheStates(t *testing.T) {
	generate := func(seed uint64) (states []migrate.State) {
		run(t, checks.Native(newNative(t), nil), checks.Generated(nativeSchema(t, native.New), checks.Generator{
			Seed: seed, PerType: 5, Adjust: func(_ tokens.Type, state *migrate.State) { states = append(states, *state) },
		}))
		return states
	}
	require.Len(t, generate(1), 5)
	require.Equal(t, generate(1), generate(1))
	require.NotEqual(t, generate(1), generate(2))
}

func TestTheSummaryListsUntestedTypes(t *testing.T) {
	c := cloud.Cloud{Dir: t.TempDir()}
	old := oldAcmeStates(t, acme.SDKv2, c)
	subject := checks.Bridged(acme.Provider(acme.New, c), schemaOf(t, acme.Provider(acme.New, c)), acmeOptions())
	summary := run(t, subject, exported(t, old["widget"], old["disk"], old["managed_zone"])).Summary()
	require.Contains(t, summary, "acme:index/ledger:Ledger (upgraders)")
	require.Contains(t, summary, "acme:index/volume:Volume (rules)")
	require.Contains(t, summary, "acme:index/tunnel:Tunnel (upgraders, rules)")
	require.Contains(t, summary, "acme:index/managedZone:ManagedZone (rules)", "it was skipped, for its refresh rule")
	require.NotContains(t, summary, "Widget")
	require.NotContains(t, summary, "Disk")
}

func TestAStandInForAnEncryptedListRaisesNoFalseAlarm(t *testing.T) {
	for _, kind := range acme.Kinds() {
		c := cloud.Cloud{Dir: t.TempDir()}
		next := func() info.Provider { return acme.ProviderOf(kind, acme.New, c) }
		program := props(`{'name': 'b', 'rules': [{'prefix': 'one'}, {'prefix': 'two'}], 'labels': {'team': 'red'}}`)
		program["rules"], program["labels"] = resource.MakeSecret(program["rules"]), resource.MakeSecret(program["labels"])
		state := direct.Bare(t, next(), nil).Create(acme.Token("bucket"), program)
		path := write(t, filepath.Join(t.TempDir(), "stack.json"), export(t, true, state))
		require.Empty(t, failures(run(t, checks.Bridged(next(), schemaOf(t, next()), nil), checks.Exports(path))), kind)
	}
}

func TestASourceWithNothingToCheckIsAnError(t *testing.T) {
	for says, source := range map[string]checks.Source{
		"no stack export matches": checks.Exports(filepath.Join(t.TempDir(), "*.json")),
		"is not the output of":    checks.Exports(write(t, filepath.Join(t.TempDir(), "a.json"), []byte("{}"))),
		"there is no stack.json":  checks.Recordings(t.TempDir()),
		"nothing was checked":     exported(t),
	} {
		_, err := checks.Run(t.Context(), checks.Native(newNative(t), nil), source)
		require.ErrorContains(t, err, says)
	}
}
