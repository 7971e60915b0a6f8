package shim_test

import (
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

// The new inputs are as the engine leaves them after applying ignoreChanges to unmigrated state.
func TestIgnoreChangesFollowsAMovedValue(t *testing.T) {
	rename := rules(migrate.Rename("old", "new"))
	for _, c := range []struct {
		why string
		opt shim.Option
		step
		want string
	}{
		{"the new name is deleted", rename, step{inputs: `{'old':secret('x')}`, news: `{}`, ignore: []string{"new"}}, `{'new':secret('x')}`},
		{"the old name is injected", rename, step{inputs: `{'old':'x'}`, news: `{'old':'x'}`, ignore: []string{"old"}}, `{'new':'x'}`},
		{"the old name is injected beside an edit", rename, step{inputs: `{'old':'x'}`, news: `{'old':'x','new':'y'}`, ignore: []string{"old"}}, `{'new':'x'}`},
		{"the old shape is injected", rules(migrate.Wrap("new")), step{inputs: `{'new':{'n':1}}`, news: `{'new':{'n':1}}`, ignore: []string{"new"}}, `{'new':[{'n':1}]}`},
	} {
		bothWays(t, c.why, func(t *testing.T, start starter) {
			f := &fake{replaces: []string{"new"}}
			r := start(t, f, c.opt)
			req := r.checked(c.step)
			requireProps(t, c.want, req.GetNews())
			requireStateOnly(t, r.diff(req))
			require.Equal(t, []string{"new"}, last[*pulumirpc.DiffRequest](t, f).GetIgnoreChanges())
			requireProps(t, c.want, r.update(req))
			f.requireNoCloudCall(t)
		})
	}
}

// Check cannot tell a value that the program removed from one that ignoreChanges did.
func TestRemovedInputIsARealChangeUnlessIgnored(t *testing.T) {
	f := &fake{}
	r := start(t, f, rules(migrate.Rename("old", "new")))
	req := r.checked(step{inputs: `{'old':'x'}`, news: `{}`})
	require.Equal(t, []string{"new"}, r.diff(req).GetDiffs())
	r.update(req)
	requireProps(t, `{}`, last[*pulumirpc.UpdateRequest](t, f).GetNews())

	_, err := r.Diff(t.Context(), r.checked(step{inputs: `{'old':'x'}`, news: `{'old':'x','new':'y'}`}))
	require.ErrorContains(t, err, "set only new")
}

func TestIgnoredValueThatAnUpgraderMovedNeverReplaces(t *testing.T) {
	r := start(t, &fake{replaces: []string{"new"}}, moving("old", "new"))
	requireStateOnly(t, r.diff(r.checked(step{inputs: `{'old':'x'}`, news: `{}`, ignore: []string{"new"}})))
	_, err := r.Diff(t.Context(), r.checked(step{inputs: `{'old':'x'}`, news: `{'old':'x','new':'y'}`, ignore: []string{"old"}}))
	require.ErrorContains(t, err, "old is in ignoreChanges")
}
