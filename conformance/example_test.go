package conformance_test

import (
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"

	"github.com/stateshim/stateshim/conformance"
	"github.com/stateshim/stateshim/provider"
)

// What a provider's test package already has, or embeds.
var (
	t                        *testing.T
	info                     tfbridge.ProviderInfo
	schema, oldSchema, rules []byte
)

// This is the body of the provider's one test function.
func Example() {
	conformance.Test(t, conformance.Bridged(info, schema, provider.WithRuleFile(rules)),
		conformance.Recordings("testdata/recorded"),
		conformance.Exports("testdata/stacks/*.json"),
		conformance.Generated(oldSchema, conformance.Generator{Seed: 1}),
	)
}

func ExampleProvider_Accepting() {
	subject := conformance.Bridged(info, schema).Accepting(conformance.KnownFailure{
		Type: "acme:index/groupMember:GroupMember", Check: "references", Path: "groupObjectId",
		Reason: "the upgrade guide tells programs to give it objectId",
	})
	conformance.Test(t, subject, conformance.Recordings("testdata/recorded"))
}
