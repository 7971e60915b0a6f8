package shim_test

import (
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/migrate"
)

func TestRefreshRule(t *testing.T) {
	refresh := rules(migrate.Refresh().When(migrate.Missing("origin")))
	s := step{inputs: `{'a':1}`, news: `{'a':1}`}

	t.Run("reads once, and says so", func(t *testing.T) {
		f := &fake{computed: []string{"origin"}, cloud: &pulumirpc.ReadResponse{Id: "1", Properties: props(`{'a':1,'origin':'o'}`)}}
		r := start(t, f, refresh)
		req := r.checked(s)
		requireStateOnly(t, r.diff(req))
		requireProps(t, `{'a':1,'origin':'o'}`, r.update(req))
		require.Len(t, received[*pulumirpc.ReadRequest](f), 1)
		require.Empty(t, received[*pulumirpc.UpdateRequest](f))
		require.Contains(t, r.logged(), "reading this resource")
	})
	t.Run("a condition that still holds is no update", func(t *testing.T) {
		r := start(t, &fake{}, refresh)
		require.Equal(t, none, r.diff(r.checked(s)).GetChanges())
		require.Contains(t, r.logged(), "warning: the condition")
	})
	t.Run("a resource that is gone is an error", func(t *testing.T) {
		_, err := start(t, &fake{cloud: &pulumirpc.ReadResponse{}}, refresh).Diff(t.Context(), s.diffRequest())
		require.ErrorContains(t, err, "no longer exists")
	})
}
