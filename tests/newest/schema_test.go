// Package newest has the tests that need the newest Pulumi SDK, which this module pins. `make test` also runs the
// libraries' own tests from here.
package newest

import (
	"context"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

const (
	noProvider = `{"name": "sites", "config": {"variables": {"region": {"type": "string"}}}}`
	ruleFile   = "{version: 1, config: [rename: {from: zone, to: region, keep: true}]}"
)

type withSchema struct {
	pulumirpc.UnimplementedResourceProviderServer
}

func (withSchema) GetSchema(context.Context, *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	return &pulumirpc.GetSchemaResponse{Schema: noProvider}, nil
}

func TestASchemaWithNoProvider(t *testing.T) {
	spec, err := pschema.Parse([]byte(noProvider))
	require.NoError(t, err)
	require.Equal(t, (*schema.ResourceSpec)(nil), spec.Provider)
	set, err := migrate.Parse("rules", []byte(ruleFile))
	require.NoError(t, err)
	require.NoError(t, pschema.Check(spec, ruleset.Of(set)))

	server, err := shim.Wrap(withSchema{}, shim.WithRules(set))
	require.NoError(t, err)
	served, err := server.GetSchema(t.Context(), &pulumirpc.GetSchemaRequest{})
	require.NoError(t, err)
	assert.Contains(t, served.GetSchema(), "Use region instead.")
}

// The shim hides the calls that it does not know from a provider that has config rules. Each one is a decision.
func TestCheckConfig2IsTheOnlyNewCall(t *testing.T) {
	const known = 21
	service := pulumirpc.ResourceProvider_ServiceDesc
	assert.Equal(t, known+1, len(service.Methods)+len(service.Streams), "see knownCalls in package shim")
}
