package upgrade

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/audit"
	"github.com/stateshim/stateshim/internal/upgrade/judge"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/observed/recording"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// The recordings come from the real engine: `go test ./upgrade -run Record -record` in the tests module.
type recorded struct {
	recording.Recording
	t *testing.T
}

func load(t *testing.T, name string) recorded {
	text, err := os.ReadFile("testdata/" + name + ".json")
	require.NoError(t, err)
	r, err := recording.Unmarshal(text)
	require.NoError(t, err)
	return recorded{r, t}
}

func (r recorded) plan(allow ...string) *plan.Plan {
	state, err := export.Parse("the export", r.Export)
	require.NoError(r.t, err)
	allowed, err := observed.Allow(allow, r.Seen.Stored)
	require.NoError(r.t, err)
	p, err := judge.Plan(state, r.Seen, judge.Options{Allowed: allowed})
	require.NoError(r.t, err)
	return p
}

func (r recorded) applied(p *plan.Plan) string {
	state, err := plan.Apply(r.Export, p)
	require.NoError(r.t, err)
	var text bytes.Buffer
	require.NoError(r.t, state.Write(&text))
	return text.String()
}

func part(p *plan.Plan, name string) *plan.Resource {
	return p.Resources[slices.IndexFunc(p.Resources, func(r *plan.Resource) bool { return r.URN.Name() == name })]
}

func change(r *plan.Resource, field plan.Field, key resource.PropertyKey) *plan.Change {
	return &r.Changes[slices.IndexFunc(r.Changes, func(c plan.Change) bool { return c.Field == field && c.Key == key })]
}

func TestEachChangeHasItsSourceAndEachResourceItsStep(t *testing.T) {
	p := load(t, "shop").plan()
	require.False(t, p.IsBlocked())
	principal, password := part(p, "principal"), part(p, "password")
	id := change(principal, plan.ID, "")
	assert.Equal(t, "/servicePrincipals/"+id.From.StringValue(), id.To.StringValue())
	assert.Equal(t, plan.Upgrader, id.Source)
	assert.Equal(t, plan.Reference, change(password, plan.Inputs, "servicePrincipalId").Source)
	assert.Equal(t, []plan.Verdict{plan.Left, plan.Settled}, []plan.Verdict{principal.Verdict, password.Verdict})
	assert.Equal(t, []apitype.OpType{apitype.OpUpdate, apitype.OpSame}, []apitype.OpType{principal.Next, password.Next})
	assert.Equal(t, plan.Added, part(p, "default_2_0_0").Presence)
	assert.Equal(t, plan.Unused, part(p, "default_1_0_0").Presence)
}

func TestNoEditOfTheProgramIsStored(t *testing.T) {
	r := load(t, "shop")
	p := r.plan()
	_, outputs := p.StackOutputs()
	assert.Equal(t, []resource.PropertyKey{"id"}, outputs.StableKeys())
	assert.NotContains(t, r.applied(p), "of 2.0.0")
}

func TestOneStackAlwaysGivesOnePlan(t *testing.T) {
	r := load(t, "shop")
	assert.Equal(t, r.applied(r.plan()), r.applied(r.plan()))
}

func TestAnEncodedIDBlocksUnlessAllowed(t *testing.T) {
	r := load(t, "encoded")
	reader := part(r.plan(), "reader")
	require.Equal(t, plan.Blocked, reader.Verdict)
	cause, _ := reader.Cause.(plan.FollowsID)
	assert.Equal(t, "principal", cause.Place)
	assert.Equal(t, "principal", cause.ID.Of.Name())
	assert.EqualValues(t, "objectId", cause.ID.StillIn)

	allowed := part(r.plan("reader"), "reader")
	assert.Equal(t, apitype.OpReplace, allowed.Next)
	assert.Empty(t, allowed.Changes)
}

func TestALowerVersionBlocks(t *testing.T) {
	r := load(t, "shop")
	for _, provider := range r.Seen.Preview.Providers {
		provider.Inputs[observed.VersionKey] = resource.NewProperty("0.9.0")
	}
	assert.IsType(t, plan.Downgrade{}, part(r.plan(), "default_2_0_0").Cause)
}

func TestTheAuditCatchesAStrayWrite(t *testing.T) {
	r := load(t, "shop")
	p := r.plan()
	edited := r.applied(p)
	require.NoError(t, audit.Check(r.Export, []byte(edited), p))
	for _, stray := range []struct{ old, new, says string }{
		{`"of 1.0.0"`, `"of 2.0.0"`, "differs in about"},
		{`"custom": true`, `"custom": true, "protect": true`, "differs in protect"},
		{`"passphrase"`, `"cloud"`, "the deployment differs in secrets_providers"},
		{`RoleAssignment::reader"`, `RoleAssignment::writer"`, "reader is gone"},
		{`"/servicePrincipals/`, `"/groups/`, "does not have the planned"},
	} {
		require.Contains(t, edited, stray.old)
		assert.ErrorContains(t, audit.Check(r.Export, []byte(strings.ReplaceAll(edited, stray.old, stray.new)), p), stray.says)
	}
}

func TestTheAuditCatchesAHarmfulPlan(t *testing.T) {
	for says, spoil := range map[string]func(resource.PropertyValue) resource.PropertyValue{
		"a secret without its mark": func(v resource.PropertyValue) resource.PropertyValue { return v.SecretValue().Element },
		"an unknown value": func(resource.PropertyValue) resource.PropertyValue {
			return resource.MakeSecret(resource.NewProperty(plugin.UnknownStringValue))
		},
	} {
		r := load(t, "shop")
		p := r.plan()
		token := change(part(p, "key"), plan.Outputs, "accessToken")
		token.To = spoil(token.To)
		_, err := applyAndAudit(r.Export, p)
		assert.ErrorContains(t, err, says)
	}
}

func TestVerifyingCatchesAWrongStep(t *testing.T) {
	p := load(t, "shop").plan()
	principal, password := part(p, "principal").URN, part(p, "password").URN
	preview := func(ops map[resource.URN]apitype.OpType) (d pulumicli.Digest) {
		for urn, op := range ops {
			d.Steps = append(d.Steps, pulumicli.Step{URN: urn, Op: op})
		}
		return d
	}
	assert.Empty(t, p.Surprises(preview(map[resource.URN]apitype.OpType{principal: apitype.OpUpdate}), false))
	for _, wrong := range []map[resource.URN]apitype.OpType{
		{principal: apitype.OpReplace},
		{principal: apitype.OpSame},
		{principal: apitype.OpUpdate, password: apitype.OpUpdate},
		{principal: apitype.OpUpdate, password + "-2": apitype.OpDelete},
	} {
		assert.Len(t, p.Surprises(preview(wrong), false), 1, wrong)
	}
}
