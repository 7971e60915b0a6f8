package shim_test

import (
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

func TestConfigRulesEnterJSONStrings(t *testing.T) {
	const old, want = `{'assume_role':'{\'role_arn\':\'x\'}'}`, `{'assumeRole':'{\'roleArn\':\'x\'}'}`
	const urn = "urn:pulumi:dev::app::pulumi:providers:acme::default"
	bothWays(t, "a key changes at both levels", func(t *testing.T, start starter) {
		f := &fake{replaces: []string{"assumeRole"}}
		r := start(t, f, shim.WithRules(migrate.Set{Config: []migrate.Rule{
			migrate.Rename("assume_role", "assumeRole"), migrate.Rename("assumeRole.role_arn", "assumeRole.roleArn"),
		}}))
		checked, err := r.CheckConfig(t.Context(), &pulumirpc.CheckRequest{Urn: urn, Olds: props(old), News: props(old)})
		require.NoError(t, err)
		requireProps(t, want, last[*pulumirpc.CheckRequest](t, f).GetNews())
		// The engine restores secret marks by the program's names.
		requireProps(t, old, checked.GetInputs())

		diff, err := r.DiffConfig(t.Context(), step{urn: urn, inputs: old, news: want}.diffRequest())
		require.NoError(t, err)
		require.Equal(t, none, diff.GetChanges())

		configured, err := r.Configure(t.Context(), &pulumirpc.ConfigureRequest{
			AcceptSecrets: true, Args: props(old), Variables: map[string]string{"acme:config:assume_role": `{"role_arn":"x"}`},
		})
		require.NoError(t, err)
		require.True(t, configured.GetAcceptSecrets())
		require.True(t, configured.GetSupportsPreview())
		seen := last[*pulumirpc.ConfigureRequest](t, f)
		requireProps(t, want, seen.GetArgs())
		require.Equal(t, map[string]string{"acme:config:assumeRole": `{"roleArn":"x"}`}, seen.GetVariables()) //nolint:staticcheck // providers still read it
	})
}
