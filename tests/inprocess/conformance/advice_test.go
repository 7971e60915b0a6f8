package conformance_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/checks"
)

func TestARenamedPropertyIsNeverDropped(t *testing.T) {
	next := directory{"Cluster": {Schema: attributes{
		"auto_scaling_enabled": {Type: schema.TypeBool, Optional: true}, "enable_logs": text(),
	}}}
	report := run(t, next.subject(t), exported(t, stored("Cluster", "c1", `{'enableAutoScaling': true}`, `{}`)))
	failure := failureOf(t, report, checks.InputsAccepted)
	require.Empty(t, failure.Rule, "nothing confirms the new name")
	require.NotContains(t, failure.String(), "drop")
	require.Contains(t, failure.Advice, "`rename`")
}

func TestAdviceIsTheRepairThatUpgradeWouldMake(t *testing.T) {
	next := directory{"Certificate": {Schema: attributes{"subject": {
		Type: schema.TypeList, Optional: true, ForceNew: true, MaxItems: 1,
		Elem: &schema.Resource{Schema: attributes{"common_name": matching(".*")}},
	}, "usage": {Type: schema.TypeString, Optional: true, ForceNew: true, Default: "server"}}}}
	certificate := func(name string) checks.Source {
		return exported(t, stored("Certificate", name, `{'subjects': [{'commonName': '`+name+`'}]}`, `{}`))
	}
	failure := failureOf(t, run(t, next.subject(t), certificate("a.test")), checks.NoReplacement)
	require.Contains(t, failure.Rule, "{default: {path: usage, value: \"server\"}}")
	require.NotContains(t, failure.Rule, "a.test")
	fixed := next.subject(t, rulesFor(dirType("Certificate"), failure.Rule))
	require.Empty(t, failures(run(t, fixed, certificate("a.test"), certificate("b.test"))))
}

func TestNoRewriteIsSuggestedForAnIDThatLosesTheOldOne(t *testing.T) {
	byTenant := func(state object) string { return fmt.Sprint("/groups/", state["tenant"]) }
	next := directory{"Group": group(byTenant), "Secret": {Schema: attributes{"holder": matching("/groups/.*")}}}
	secret := stored("Secret", "s1", `{'holder': '`+adminsID+`'}`, `{}`)
	failure := failureOf(t, run(t, next.subject(t), exported(t, admins(), secret)), checks.References)
	require.Empty(t, failure.Rule)
	require.Contains(t, failure.Advice, "`rewrite`")
}

// The default is right for this disk only, and the kit cannot tell.
func TestASuggestionSaysThatItWasTriedOnOneState(t *testing.T) {
	next := directory{"Disk": {Schema: attributes{
		"size": {Type: schema.TypeInt, Required: true}, "blocks": {Type: schema.TypeInt, Optional: true},
	}}}.info()
	next.Resources["dir_disk"].Fields = map[string]*info.Schema{"blocks": {Default: &info.Default{
		ComputeDefault: func(_ context.Context, opts info.ComputeDefaultOptions) (any, error) {
			return int(2 * opts.Properties["size"].NumberValue()), nil
		},
	}}}
	disk := exported(t, stored("Disk", "d1", `{'size': 4}`, `{}`))
	failure := failureOf(t, run(t, checks.Bridged(next, schemaOf(t, next), nil), disk), checks.NoCloudCall)
	require.Equal(t, "{default: {path: blocks, value: 8}}", failure.Rule)
	require.Contains(t, failure.String(), "suggested rules for dir:index:Disk, tried on this state only")
	require.Contains(t, failure.Advice, "make sure that existing resources have that value")
}

func TestAnUpdateBehindAReplacementHoldsNoRuleBack(t *testing.T) {
	next := directory{"Certificate": {Schema: attributes{
		"key": text(), "is_ca": {Type: schema.TypeBool, Optional: true, ForceNew: true, Default: true},
	}}}
	hashed := stored("Certificate", "c1", `{'key': 'BEGIN'}`, `{'key': 'a hash'}`)
	failure := failureOf(t, run(t, next.subject(t), exported(t, hashed)), checks.NoReplacement)
	require.Equal(t, "{default: {path: isCa, value: true}}", failure.Rule)
}

func TestANewDefaultThatTheSearchCannotSeeIsNamedInWords(t *testing.T) {
	next := directory{"Place": {
		Schema:        attributes{"lookup": {Type: schema.TypeString, Optional: true, Computed: true}},
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error { return d.SetNew("lookup", "ip") },
	}}
	failure := failureOf(t, run(t, next.subject(t), exported(t, stored("Place", "p1", `{}`, `{}`))), checks.NoCloudCall)
	require.Empty(t, failure.Rule)
	require.Contains(t, failure.Advice, "declare a `default`")
}

func TestAnInputThatIsGoneGetsWhatIsKnownOfItsHeir(t *testing.T) {
	old := directory{"App": {Schema: attributes{
		"algorithm": text(), "app_id": {Type: schema.TypeString, Optional: true, Deprecated: "use principal"},
	}}}
	next := directory{"App": {Schema: attributes{"algorithm": computed(), "principal": text()}}}
	found := failures(run(t, next.subject(t), old.generated(t)))
	require.Equal(t, "algorithm", found[0].Path)
	require.Contains(t, found[0].Advice, "a `drop` with `only: inputs`")
	require.Contains(t, found[1].Advice, "the old schema says: use principal")
}

func TestARenamedRequiredInputIsNotAlsoAReplacement(t *testing.T) {
	next := directory{"Password": {Schema: attributes{"app_id": matching(".*")}}}
	password := stored("Password", "p1", `{'appObjectId': 'a1'}`, `{'appId': 'a1'}`)
	require.Equal(t, []string{"Password check-accepts-inputs appId", "Password check-accepts-inputs appObjectId"},
		places(failures(run(t, next.subject(t), exported(t, password)))))
}

func TestARepairThatDependsOnTheProgramIsNoRule(t *testing.T) {
	const properties = `{"country": {"type": "string"}}`
	server := storesDefaults{defaults: object{"country": nil}, schema: `{"name": "dir", "resources": {
		"dir:index:Request": {"inputProperties": ` + properties + `, "properties": ` + properties + `}}}`}
	blank := exported(t, stored("Request", "r1", `{}`, `{'country': ''}`))
	failure := failureOf(t, run(t, checks.Native(server, nil), blank), checks.NoReplacement)
	require.Empty(t, failure.Rule)
	require.Contains(t, failure.Advice, "wrong if the program gives that value")
}
