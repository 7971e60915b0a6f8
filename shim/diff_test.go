package shim_test

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

func TestDiffReportsStateOnlyUpdate(t *testing.T) {
	eachOldState(t, func(t *testing.T, s oldState, f *fake, r *run) {
		req := r.checked(s.step)
		requireStateOnly(t, r.diff(req))
		requireStateOnly(t, r.diff(req))
		seen := last[*pulumirpc.DiffRequest](t, f)
		require.Equal(t, s.wantID, seen.GetId())
		requireProps(t, s.wantInputs, seen.GetOldInputs())
		requireProps(t, s.wantOutputs, seen.GetOlds())
		r.update(req)
		require.Equal(t, 1, strings.Count(r.logged(), "the cloud is untouched"))
		require.Equal(t, s.wantID != "1", strings.Contains(r.logged(), "pulumi refresh"))
		f.requireNoCloudCall(t)
	})
}

// The engine keeps the old ID until a refresh, which must not make the state look stale again.
func TestDiffLeavesMigratedStateAlone(t *testing.T) {
	eachOldState(t, func(t *testing.T, s oldState, f *fake, r *run) {
		require.Equal(t, none, r.diff(r.checked(step{inputs: s.news, outputs: s.wantOutputs, news: s.news})).GetChanges())
		requireProps(t, s.wantOutputs, last[*pulumirpc.DiffRequest](t, f).GetOlds())
	})
}

// Before a delete-before-replace the engine passes a dependent's stored inputs as new ones, and
// deletes the dependent if Diff then asks for a replacement.
func TestDiffInventsNoReplacementFromUncheckedInputs(t *testing.T) {
	for why, opts := range map[string][]shim.Option{
		"a rule moves the input":              {rules(migrate.Rename("old", "new"))},
		"the rule goes by the stored version": {rules(migrate.Rename("old", "new").When(migrate.AtSchemaVersion(0)))},
		"an upgrader moves the input":         {moving("old", "new")},
		"an upgrader changes the input":       {prefixing("fixed")},
	} {
		bothWays(t, why, func(t *testing.T, start starter) {
			resp := start(t, &fake{replaces: []string{"new", "fixed"}}, opts...).diff(step{
				inputs: `{'old':'x','fixed':'y','ref':'r'}`, news: `{'old':'x','fixed':'y','ref':?}`,
			}.diffRequest())
			require.Contains(t, resp.GetDiffs(), "ref")
			require.Empty(t, resp.GetReplaces())
		})
	}
}

func TestDiffKeepsWhatTheProgramAsksFor(t *testing.T) {
	r := start(t, &fake{}, prefixing("a"))
	require.Equal(t, []string{"a"}, r.diff(r.checked(step{inputs: `{'a':'x'}`, news: `{'a':'x'}`})).GetDiffs())
}

// On DIFF_UNKNOWN the engine would compare the unmigrated inputs.
func TestDiffResolvesUnknown(t *testing.T) {
	diff := func(rule migrate.Rule, s step) *pulumirpc.DiffResponse {
		r := start(t, &fake{undecided: true}, rules(rule))
		return r.diff(r.checked(s))
	}
	rename := migrate.Rename("old", "new")
	requireStateOnly(t, diff(rename, step{inputs: `{'old':1}`, news: `{'new':1}`}))
	requireStateOnly(t, diff(rename.Keep(), step{inputs: `{'new':1}`, news: `{'new':1}`}))
	require.Equal(t, []string{"new"}, diff(rename, step{inputs: `{'old':1}`, news: `{'new':2}`}).GetDiffs())
	require.Equal(t, pulumirpc.DiffResponse_DIFF_UNKNOWN, diff(rename, step{inputs: `{'new':1}`, news: `{'new':2}`}).GetChanges(),
		"current state is the engine's business")
}

func TestDiffPersistsVersionOnlyOnRequest(t *testing.T) {
	nothingVisible := upgrading(func(m resource.PropertyMap) { m["added"] = resource.NewProperty("") })
	s := step{inputs: `{'a':1}`, news: `{'a':1}`}
	f := &fake{computed: []string{"added"}}
	require.Equal(t, none, start(t, f, nothingVisible).diff(s.diffRequest()).GetChanges())
	requireStateOnly(t, start(t, f, nothingVisible, shim.WithVersionUpdates()).diff(s.diffRequest()))
}
