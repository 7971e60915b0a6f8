package conformance_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	sdkv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/conformance"
	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

const prefixRule = "rewrite: {path: %s, match: '([0-9a-f-]{36})', to: '/servicePrincipals/$1'}"

const azurePassword tokens.Type = "azuread:index/servicePrincipalPassword:ServicePrincipalPassword"

// azureAD has the three types of the recorded stack, with the ID format of the next major version.
func azureAD() info.Provider {
	principal := &schema.Resource{SchemaVersion: 1, Schema: attributes{
		"client_id":       {Type: schema.TypeString, Required: true, ForceNew: true},
		"account_enabled": {Type: schema.TypeBool, Optional: true, Default: true},
		"object_id":       computed(),
	}}
	principal.StateUpgraders = []schema.StateUpgrader{{
		Type: principal.CoreConfigSchema().ImpliedType(),
		Upgrade: func(_ context.Context, state object, _ any) (object, error) {
			if _, errs := validation.IsUUID(state["id"], "id"); errs != nil {
				return nil, errs[0]
			}
			state["id"] = fmt.Sprint("/servicePrincipals/", state["id"])
			return state, nil
		},
	}}
	return info.Provider{
		Name: "azuread", Version: "6.0.0",
		P: sdkv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{
			"azuread_application": {SchemaVersion: 2, Schema: attributes{
				"display_name":            {Type: schema.TypeString, Required: true},
				"prevent_duplicate_names": {Type: schema.TypeBool, Optional: true, Default: false},
				"sign_in_audience":        {Type: schema.TypeString, Optional: true, Default: "AzureADMyOrg"},
				"client_id":               computed(), "object_id": computed(),
			}},
			"azuread_service_principal": principal,
			"azuread_service_principal_password": {SchemaVersion: 1, Schema: attributes{
				"service_principal_id": {
					Type: schema.TypeString, Required: true, ForceNew: true,
					ValidateFunc: validation.StringMatch(regexp.MustCompile(`^/servicePrincipals/[0-9a-f-]{36}$`), "not a service principal ID"),
				},
				"key_id": computed(), "value": {Type: schema.TypeString, Computed: true, Sensitive: true},
			}},
		}}),
		Resources: map[string]*info.Resource{
			"azuread_application":                {Tok: "azuread:index/application:Application"},
			"azuread_service_principal":          {Tok: "azuread:index/servicePrincipal:ServicePrincipal"},
			"azuread_service_principal_password": {Tok: azurePassword},
		},
	}
}

func requireNamesTheRewriteRule(t *testing.T, provider func() info.Provider, password tokens.Type, path string) {
	t.Helper()
	schema := schemaOf(t, provider())
	report := run(t, checks.Bridged(provider(), schema, nil), checks.Exports(path))
	finding := failureOf(t, report, checks.References)
	require.Len(t, failures(report), 1)
	require.Equal(t, password, finding.Resource.Type())
	require.Equal(t, "servicePrincipalId", finding.Path)
	require.Equal(t, fmt.Sprintf(prefixRule, "servicePrincipalId"), finding.Rule)
	conformance.Test(t, conformance.Bridged(provider(), schema, rulesFor(password, finding.Rule)), conformance.Exports(path))
}

func TestRecordedAzureADStackNeedsARewriteRule(t *testing.T) {
	const path = "../../../../shared/data/azuread-5.53.5.stack.json"
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the recorded stack is not part of the repository: %v", err)
	}
	requireNamesTheRewriteRule(t, azureAD, azurePassword, path)
}

func TestDependentOfAChangedIDNeedsARewriteRule(t *testing.T) {
	for _, kind := range acme.Kinds() {
		t.Run(kind.String(), func(t *testing.T) {
			c := cloud.Cloud{Dir: t.TempDir()}
			old := oldAcmeStates(t, kind, c)
			requireNamesTheRewriteRule(t, func() info.Provider { return acme.ProviderOf(kind, acme.New, c) },
				acme.Token("service_principal_password"), exportFile(t, old["service_principal"], old["service_principal_password"]))
		})
	}
}

func TestRuleAndUpgraderThatBothPrefixTheIDFail(t *testing.T) {
	for _, kind := range acme.Kinds() {
		t.Run(kind.String(), func(t *testing.T) {
			c := cloud.Cloud{Dir: t.TempDir()}
			subject := checks.Bridged(acme.ProviderOf(kind, acme.New, c), schemaOf(t, acme.ProviderOf(kind, acme.New, c)),
				[]shim.Option{rulesFor(acme.Token("service_principal"), fmt.Sprintf(prefixRule, "id"))})
			report := run(t, subject, exported(t, oldAcmeStates(t, kind, c)["service_principal"]))
			finding := failureOf(t, report, checks.Migrates)
			require.Equal(t, "id", finding.Path)
			require.Contains(t, finding.Advice, "remove the `rewrite` rule on id")
		})
	}
}
