package shim_test

import (
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
)

func TestReadMigrates(t *testing.T) {
	eachOldState(t, func(t *testing.T, s oldState, f *fake, r *run) {
		resp := r.read(s.step)
		require.Equal(t, s.wantID, resp.GetId())
		requireProps(t, s.wantInputs, resp.GetInputs())
		requireProps(t, s.wantOutputs, resp.GetProperties())
		require.Len(t, received[*pulumirpc.ReadRequest](f), 1)
	})
}

func TestImportHasNothingToMigrate(t *testing.T) {
	eachOldState(t, func(t *testing.T, _ oldState, f *fake, r *run) {
		r.read(step{})
		require.True(t, proto.Equal(step{}.readRequest(), last[*pulumirpc.ReadRequest](t, f)))
	})
}

// The provider derives inputs from outputs, and the stored inputs do not have the new name.
func TestReadKeepsAnInputSecretThatAnUpgraderMoved(t *testing.T) {
	found := props(`{'new':'hunter2','a':1}`)
	f := &fake{cloud: &pulumirpc.ReadResponse{Id: "1", Properties: found, Inputs: found}}
	resp := start(t, f, moving("old", "new")).read(step{inputs: `{'old':secret('hunter2'),'a':1}`})
	requireProps(t, `{'new':secret('hunter2'),'a':1}`, resp.GetProperties())
	requireProps(t, `{'new':secret('hunter2'),'a':1}`, resp.GetInputs())
}

func TestReadOfCurrentStateHidesNoChangedID(t *testing.T) {
	r := start(t, &fake{cloud: &pulumirpc.ReadResponse{Id: "2", Properties: props(`{'a':1}`)}})
	r.read(step{inputs: `{'a':1}`})
	require.Equal(t, []string{"ref"}, r.diff(r.checked(step{urn: otherURN, inputs: `{'ref':'1'}`, news: `{'ref':'2'}`})).GetDiffs())
}
