package shim_test

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/migrate"
)

func TestUpdateNeedsNoMemoryOfDiff(t *testing.T) {
	eachOldState(t, func(t *testing.T, s oldState, f *fake, r *run) {
		for _, preview := range []bool{true, false} {
			req := updateRequest(s.diffRequest())
			req.Preview = preview
			resp, err := r.Update(t.Context(), req)
			require.NoError(t, err)
			requireProps(t, s.wantOutputs, resp.GetProperties())
			require.False(t, resp.GetRefreshBeforeUpdate(), "a forced refresh would replace dependents")
		}
		f.requireNoCloudCall(t)
	})
}

func TestUpdateDelegatesRealChangeOnce(t *testing.T) {
	eachOldState(t, func(t *testing.T, s oldState, f *fake, r *run) {
		s.news = strings.Replace(s.news, "{", "{'tag':'t',", 1)
		req := r.checked(s.step)
		require.Equal(t, []string{"tag"}, r.diff(req).GetDiffs())
		r.update(req)
		seen := received[*pulumirpc.UpdateRequest](f)
		require.Len(t, seen, 1)
		require.Equal(t, s.wantID, seen[0].GetId())
		requireProps(t, s.wantOutputs, seen[0].GetOlds())
	})
}

func TestUpdateKeepsItsWordWhenTheProviderChangesItsMind(t *testing.T) {
	f := &fake{computed: []string{"flaky"}}
	r := start(t, f, rules(migrate.Rename("old", "new")))
	req := r.checked(step{inputs: `{'old':1}`, outputs: `{'old':1,'flaky':1}`, news: `{'new':1}`})
	requireStateOnly(t, r.diff(req))
	f.computed = nil
	requireProps(t, `{'new':1,'flaky':1}`, r.update(req))
	f.requireNoCloudCall(t)
}

// Older engines store the elided asset as they get it back.
func TestUpdateRestoresAssetContents(t *testing.T) {
	asset := `'` + resource.SigKey + `':'` + resource.AssetSig + `','hash':'abc'`
	f := &fake{computed: []string{"new"}}
	outputs := start(t, f, rules(migrate.Rename("old", "new"))).update(step{
		inputs: `{'old':{` + asset + `}}`, news: `{'new':{` + asset + `,'text':'hello'}}`,
	}.diffRequest())
	require.Equal(t, "hello", outputs.GetFields()["new"].GetStructValue().GetFields()["text"].GetStringValue())
	f.requireNoCloudCall(t)
}

func TestUpdateComputesKeptNamesAfresh(t *testing.T) {
	f := &fake{}
	r := start(t, f, rules(migrate.Rename("old", "new").Keep(), migrate.Wrap("new")))
	stored := step{inputs: `{'new':['x']}`, outputs: `{'old':'x','new':['x']}`, news: `{'new':['x']}`}
	require.Equal(t, none, r.diff(r.checked(stored)).GetChanges(), "a kept name is not stale state")
	stored.news = `{'new':['y','z']}`
	requireProps(t, `{'old':'y','new':['y','z']}`, r.update(r.checked(stored)))
	requireProps(t, `{'new':['x']}`, last[*pulumirpc.UpdateRequest](t, f).GetOlds())
}
