package shim_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

func TestDisable(t *testing.T) {
	t.Setenv("STATESHIM_DISABLE", "migrate, guard")
	eachOldState(t, func(t *testing.T, s oldState, f *fake, r *run) {
		r.diff(s.diffRequest())
		require.True(t, proto.Equal(s.diffRequest(), last[*pulumirpc.DiffRequest](t, f)))
		resp, err := r.Configure(t.Context(), &pulumirpc.ConfigureRequest{AcceptSecrets: true})
		require.NoError(t, err)
		require.False(t, resp.GetAcceptSecrets(), "the engine must go on handling the marks")
	})

	t.Setenv("STATESHIM_DISABLE", "migrat")
	_, err := shim.Wrap(&fake{})
	require.ErrorContains(t, err, `"migrat"`, "a typo must not leave it on in silence")
}

func TestParallelResourcesKeepTheirOwnState(t *testing.T) {
	f := &fake{}
	r := start(t, f, rules(migrate.Rename("old", "new")), prefixing("id"))
	results, errs := make([]*pulumirpc.UpdateResponse, 64), make([]error, 64)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			req := step{
				urn: fmt.Sprint(thingURN, i), id: fmt.Sprint(i), inputs: fmt.Sprintf(`{'old':%d}`, i),
				outputs: fmt.Sprintf(`{'old':%d,'id':'%[1]d'}`, i), news: fmt.Sprintf(`{'new':%d}`, i),
			}.diffRequest()
			if _, errs[i] = r.Diff(t.Context(), req); errs[i] == nil {
				results[i], errs[i] = r.Update(t.Context(), updateRequest(req))
			}
		})
	}
	group.Wait()
	require.NoError(t, errors.Join(errs...))
	for i, resp := range results {
		requireProps(t, fmt.Sprintf(`{'new':%d,'id':'/things/%[1]d',%s}`, i, version1), resp.GetProperties())
	}
	f.requireNoCloudCall(t)
}
