package shim_test

import (
	"context"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

// strictModeRejects is a validation that looks at two inputs together.
func strictModeRejects(ref string) func(map[string]any) bool {
	return func(inputs map[string]any) bool { return inputs["strict"] == true && inputs["ref"] == ref }
}

func TestValueThatOnlyAnotherChangeMakesInvalidIsARealChange(t *testing.T) {
	t.Run("it looks like a longer ID", func(t *testing.T) {
		r := start(t, &fake{replaces: []string{"ref"}, rejects: strictModeRejects("app")})
		s := step{inputs: `{'ref':'app','strict':false}`, news: `{'ref':'team/app','strict':true}`}
		require.Equal(t, []string{"ref"}, r.diff(r.checked(s)).GetReplaces())
	})
	t.Run("an ordinary update gave another resource that ID", func(t *testing.T) {
		r := start(t, &fake{replaces: []string{"ref"}, rejects: strictModeRejects("staging")},
			upgrading(func(resource.PropertyMap) {}))
		r.diff(r.checked(step{id: "staging", inputs: `{}`, outputs: `{'id':'prod',` + version1 + `}`, news: `{}`}))

		s := step{urn: otherURN, inputs: `{'ref':'staging','strict':false}`, news: `{'ref':'prod','strict':true}`}
		require.Equal(t, []string{"ref"}, r.diff(r.checked(s)).GetReplaces())
	})
}

// joining makes the provider one of several in an operation.
func joining(t *testing.T, operations *operation.Registry, list ...migrate.Rule) shim.Option {
	t.Helper()
	index, err := ruleset.New(migrate.Set{Resources: map[tokens.Type]migrate.Resource{thing: {Rules: list}}})
	require.NoError(t, err)
	process := &operation.Process{}
	process.Rules.Store(index)
	t.Cleanup(operations.Join(process, ""))
	return func(s *settings.Settings) { s.Process = process }
}

func TestReadByTheOldBinaryDoesNotStandInForARefreshRule(t *testing.T) {
	var operations operation.Registry
	earlier, refresh := migrate.Rename("title", "name"), migrate.Refresh().When(migrate.Missing("origin"))
	const current = `{'name':'a','origin':'x'}`
	f := &fake{replaces: []string{"origin"}, cloud: &pulumirpc.ReadResponse{Id: "1", Properties: props(current)}}
	oldBinary := start(t, &fake{}, joining(t, &operations, earlier))
	newBinary := start(t, f, joining(t, &operations, earlier, refresh))

	requireProps(t, `{'name':'a'}`, oldBinary.read(step{inputs: `{'title':'a'}`}).GetProperties())
	req := newBinary.checked(step{inputs: `{'name':'a'}`, news: current})
	requireStateOnly(t, newBinary.diff(req))
	requireProps(t, current, newBinary.update(req))
}

// onlyLists is the upgrader of a provider that says that the order of every list counts.
type onlyLists struct{ migrator.None }

func (onlyLists) MayBeSet(context.Context, tokens.Type, rule.Path) bool { return false }

func TestReadKeepsTheOrderOfAListThatIsNoSet(t *testing.T) {
	const current = `{'members':['a','b'],'priority':['b','a']}`
	f := &fake{replaces: []string{"priority"}, cloud: &pulumirpc.ReadResponse{Id: "1", Properties: props(current)}}
	r := start(t, f, rules(migrate.Refresh().When(migrate.Missing("priority"))),
		func(s *settings.Settings) { s.Upgrader = onlyLists{} })
	req := r.checked(step{inputs: `{'members':['a','b']}`, news: current})
	requireStateOnly(t, r.diff(req))
	requireProps(t, current, r.update(req))
}
