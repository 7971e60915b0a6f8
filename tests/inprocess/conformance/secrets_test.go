package conformance_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/tests/internal/direct"
)

func TestNoFindingShowsACopyOfASecret(t *testing.T) {
	next := directory{"Login": {Schema: attributes{"result": computed(), "pin": {
		Type: schema.TypeString, Optional: true, Sensitive: true,
		ValidateFunc: validation.StringInSlice([]string{"1"}, false),
	}}}}
	inID := withSecrets(stored("Login", "hush-hush", `{'gone': 1}`, `{'result': 'hush-hush'}`), "result")
	inPart := withSecrets(stored("Login", "l1", `{'gone': 'a:hush-hush'}`, `{'result': 'hush-hush'}`), "result")
	inInput := stored("Login", "l1", `{'gone': 'hush-hush'}`, `{}`)
	inInput.Outputs["gone"] = resource.MakeSecret(inInput.Outputs["gone"])
	for name, state := range map[string]direct.State{
		"in the ID":                      inID,
		"in an input with no mark":       inInput,
		"in a part of another value":     inPart,
		"only the schema says it is one": stored("Login", "l1", `{'pin': 'hush-hush'}`, `{}`),
	} {
		t.Run(name, func(t *testing.T) {
			report := run(t, next.subject(t), exported(t, state))
			require.NotEmpty(t, failures(report))
			require.NotContains(t, fmt.Sprint(failures(report), notes(report)), "hush")
		})
	}
}

type refusesConfig struct{ storesDefaults }

func (refusesConfig) Configure(
	_ context.Context, req *pulumirpc.ConfigureRequest,
) (*pulumirpc.ConfigureResponse, error) {
	//nolint:staticcheck // the engine still sends the variables, and older providers read only them
	return nil, fmt.Errorf("%v is refused, as %v", req.GetArgs().AsMap(), req.GetVariables())
}

func TestConfigureGetsBothFormsOfTheConfigAndShowsNoSecret(t *testing.T) {
	server := refusesConfig{storesDefaults{schema: `{"name": "dir", "resources": {"dir:index:A": {}}}`}}
	subject := checks.Native(server, nil)
	subject.Config = props(`{'offline': true}`)
	subject.Config["token"] = resource.MakeSecret(resource.NewProperty("hush-hush"))
	_, err := checks.Run(t.Context(), subject)
	require.ErrorContains(t, err, "is refused")
	require.NotContains(t, err.Error(), "hush")
	require.ErrorContains(t, err, "dir:config:offline:true")
}
