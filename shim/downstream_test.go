package shim_test

import (
	"io"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/migrate"
)

func TestSecretsAreStrippedAndRestoredOnEveryCall(t *testing.T) {
	const state = `{'a':secret('x'),'o':{'b':secret(1),'c':2},'plain':1}`
	s := step{inputs: state, news: state}
	bothWays(t, "nothing to migrate", func(t *testing.T, start starter) {
		f := &fake{}
		r := start(t, f)
		requireProps(t, state, r.check(s).GetInputs())
		require.Equal(t, none, r.diff(s.diffRequest()).GetChanges())
		created, err := r.Create(t.Context(), &pulumirpc.CreateRequest{Urn: thingURN, Properties: props(state)})
		require.NoError(t, err)
		requireProps(t, state, created.GetProperties())
		requireProps(t, state, r.read(s).GetProperties())
		requireProps(t, state, r.read(s).GetInputs())
		requireProps(t, state, r.update(s.diffRequest()))
		_, err = r.Delete(t.Context(), s.deleteRequest())
		require.NoError(t, err)
		for args, want := range map[string]string{state: `{'a':secret(1),'b':secret('x')}`, `{'a':1}`: `{'a':1,'b':'x'}`} {
			invoked, err := r.Invoke(t.Context(), &pulumirpc.InvokeRequest{Args: props(args)})
			require.NoError(t, err)
			requireProps(t, want, invoked.GetReturn())
		}
		f.requireNoMarks(t)
	})
}

// The engine stores the state that a partial failure carries.
func TestPartialFailureKeepsSecrets(t *testing.T) {
	bothWays(t, "under a new name", func(t *testing.T, start starter) {
		r := start(t, &fake{partial: true}, rules(migrate.Rename("old", "new")))
		s := step{inputs: `{'old':secret('x')}`, news: `{'new':secret('y')}`}
		_, createErr := r.Create(t.Context(), &pulumirpc.CreateRequest{Urn: thingURN, Properties: props(`{'new':secret('z')}`)})
		_, readErr := r.Read(t.Context(), s.readRequest())
		_, updateErr := r.Update(t.Context(), updateRequest(s.diffRequest()))
		for text, err := range map[string]error{"z": createErr, "x": readErr, "y": updateErr} {
			details := status.Convert(err).Details()
			require.Len(t, details, 1)
			requireProps(t, `{'new':secret('`+text+`')}`, details[0].(*pulumirpc.ErrorResourceInitFailed).GetProperties())
		}
	})
}

func TestListQueryIsStripped(t *testing.T) {
	f := &fake{}
	stream, err := start(t, f).List(t.Context(), &pulumirpc.ListRequest{Query: props(`{'a':secret('x')}`)})
	require.NoError(t, err)
	_, err = stream.Recv()
	require.ErrorIs(t, err, io.EOF)
	requireProps(t, `{'a':'x'}`, last[*pulumirpc.ListRequest](t, f).GetQuery())
}
