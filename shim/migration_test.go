package shim_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

func TestSecretsFollowThroughAnUpgrader(t *testing.T) {
	text := func(s string) resource.PropertyValue { return resource.NewProperty(s) }
	for _, c := range []struct {
		why          string
		edit         func(resource.PropertyMap)
		stored, want string
	}{
		{"moved", func(m resource.PropertyMap) { m["new"] = m["old"]; delete(m, "old") }, ``, `'new':secret('hunter2')`},
		{"embedded", func(m resource.PropertyMap) { m["new"] = text("u:hunter2@h") }, ``, `'old':secret('hunter2'),'new':secret('u:hunter2@h')`},
		{"encoded", func(m resource.PropertyMap) { m["new"] = text("aHVudGVyMg"); delete(m, "old") }, ``, `'new':secret('aHVudGVyMg')`},
		{"an unrelated value stays plain", func(m resource.PropertyMap) { m["new"] = text("other") }, ``, `'old':secret('hunter2'),'new':'other'`},
		{
			"a mark in the delta survives", func(m resource.PropertyMap) { m["new"] = text("other") },
			`,'__pulumi_raw_state_delta':{'obj':{'ps':{'old':secret({'replace':{'raw':'hunter2'}})}}}`,
			`'old':secret('hunter2'),'new':'other','__pulumi_raw_state_delta':{'obj':{'ps':{'old':secret({'replace':{'raw':'hunter2'}})}}}`,
		},
	} {
		t.Run(c.why, func(t *testing.T) {
			f := &fake{computed: []string{"old", "new"}}
			s := step{inputs: `{'a':1}`, outputs: `{'a':1,'old':secret('hunter2')` + c.stored + `}`, news: `{'a':1}`}
			requireProps(t, `{'a':1,`+c.want+`,`+version1+`}`, start(t, f, upgrading(c.edit)).update(s.diffRequest()))
			f.requireNoMarks(t)
			f.requireNoCloudCall(t)
		})
	}
}

// The program may still list the old name in additionalSecretOutputs.
func TestMovedSecretOutputSurvivesARealUpdate(t *testing.T) {
	r := start(t, &fake{computed: []string{"new"}}, rules(migrate.Rename("old", "new")))
	s := step{inputs: `{'a':1}`, outputs: `{'a':1,'old':secret('x')}`, news: `{'a':2}`}
	requireProps(t, `{'a':2,'new':secret('x')}`, r.update(r.checked(s)))
}

func TestRuleAndUpgraderMayNotBothChangeTheID(t *testing.T) {
	r := start(t, &fake{}, rules(migrate.Rewrite("id", `\d+`, "/things/$0")), prefixing("id"))
	_, err := r.Diff(t.Context(), step{inputs: `{}`, outputs: `{'id':'1'}`, news: `{}`}.diffRequest())
	require.ErrorContains(t, err, "both a rule and the provider's own upgrader change id")
}

func TestSchemaVersionRule(t *testing.T) {
	wrong := upgrading(func(resource.PropertyMap) { panic("the wrong upgrader ran") })
	f := &fake{}
	r := start(t, f, wrong, rules(migrate.SchemaVersion(1).When(migrate.AtSchemaVersion(0), migrate.Has("a"))))
	req := r.checked(step{inputs: `{'a':1}`, news: `{'a':1}`})
	requireStateOnly(t, r.diff(req))
	requireProps(t, `{'a':1,`+version1+`}`, r.update(req))
	f.requireNoCloudCall(t)

	_, err := shim.Wrap(f, wrong, rules(migrate.SchemaVersion(0).When(migrate.AtSchemaVersion(1))))
	require.ErrorContains(t, err, thing, "relabelling current state would run upgraders twice")
}

func TestFormerTypeBelongsToTheNewOne(t *testing.T) {
	const former = "acme:index/former:Former"
	const parent = "urn:pulumi:dev::app::my:index:Parent$"
	f := &fake{}
	r := start(t, f, shim.WithRules(migrate.Set{Resources: map[tokens.Type]migrate.Resource{
		thing: {Formerly: []tokens.Type{former}, Rules: []migrate.Rule{migrate.Rename("old", "new")}},
	}}))
	s := step{urn: parent + former + "::web", inputs: `{'old':1}`, news: `{'new':1}`}
	requireStateOnly(t, r.diff(s.diffRequest()))
	requireProps(t, `{'new':1}`, r.read(s).GetProperties())
	_, err := r.Delete(t.Context(), s.deleteRequest())
	require.NoError(t, err)
	require.Equal(t, parent+thing+"::web", last[*pulumirpc.DiffRequest](t, f).GetUrn())
	require.Equal(t, parent+thing+"::web", last[*pulumirpc.ReadRequest](t, f).GetUrn())
	require.Equal(t, thing, last[*pulumirpc.DeleteRequest](t, f).GetType())
}
