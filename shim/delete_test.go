package shim_test

import (
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
)

func TestDeleteMigrates(t *testing.T) {
	eachOldState(t, func(t *testing.T, s oldState, f *fake, r *run) {
		_, err := r.Delete(t.Context(), s.deleteRequest())
		require.NoError(t, err)
		seen := last[*pulumirpc.DeleteRequest](t, f)
		require.Equal(t, s.wantID, seen.GetId())
		requireProps(t, s.wantInputs, seen.GetOldInputs())
		requireProps(t, s.wantOutputs, seen.GetProperties())
	})
}
