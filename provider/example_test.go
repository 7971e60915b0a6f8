package provider_test

import (
	"context"
	"fmt"

	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/contract"

	"github.com/stateshim/stateshim/provider"
)

// What a provider's main package already has. It would embed the two files.
var (
	version       = "2.0.0"
	info          tfbridge.ProviderInfo
	schema, rules []byte
)

func ExampleMain() {
	provider.Main("acme", version, info, schema, provider.WithRuleFile(rules))
}

func ExampleMainPF() {
	provider.MainPF(context.Background(), "acme", info, pfbridge.ProviderMetadata{PackageSchema: schema})
}

func ExampleMainWithMuxer() {
	provider.MainWithMuxer(context.Background(), "acme", info, schema)
}

func ExamplePostProcessSchema() {
	rules := []byte("{version: 1, resources: {'acme:index:Site': {rules: [rename: {from: host, to: domain, keep: true}]}}}")
	info.SchemaPostProcessor = func(spec *pschema.PackageSpec) {
		contract.AssertNoErrorf(provider.PostProcessSchema(spec, provider.WithRuleFile(rules)), "stateshim rules")
	}

	spec := pschema.PackageSpec{Resources: map[string]pschema.ResourceSpec{
		"acme:index:Site": {InputProperties: map[string]pschema.PropertySpec{"domain": {TypeSpec: pschema.TypeSpec{Type: "string"}}}},
	}}
	info.SchemaPostProcessor(&spec)
	fmt.Println(spec.Resources["acme:index:Site"].InputProperties["host"].DeprecationMessage)
	// Output: Use domain instead.
}
