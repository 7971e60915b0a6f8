package shim_test

import (
	"context"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/migrate"
)

// unpreviewable is the upgrader of a released binary whose previews are of no use.
type unpreviewable struct{ releasedAt }

func (unpreviewable) UpgradeUnchanged(context.Context, migrator.Resource) (migrate.State, error) {
	return migrate.State{}, migrator.ErrNeedsRead
}

func startReading(t *testing.T, id, read string, computed ...string) (*fake, *run) {
	t.Helper()
	f := &fake{computed: computed, cloud: &pulumirpc.ReadResponse{Id: id, Properties: props(read)}}
	return f, start(t, f, func(s *settings.Settings) { s.Upgrader = unpreviewable{releasedAt{version: 1}} })
}

func TestReadFallbackTakesOnlyWhatStateLacks(t *testing.T) {
	for why, c := range map[string]struct{ stored, read, want, warning string }{
		"a new output":         {`{'a':1}`, `{'a':1,'b':2,` + version1 + `}`, `{'a':1,'b':2,` + version1 + `}`, ""},
		"a shape that changed": {`{'b':1}`, `{'b':[1],` + version1 + `}`, `{'b':[1],` + version1 + `}`, ""},
		"drift beside it":      {`{'a':1}`, `{'a':9,'b':2,` + version1 + `}`, `{'a':1,'b':2}`, "also differs in a"},
		"a changed ID":         {`{'id':'1'}`, `{'id':'/1','b':2,` + version1 + `}`, `{'id':'1','b':2}`, "differs in id"},
		"a set in another order": {
			`{'a':['y','x']}`, `{'a':['x','y'],'b':2,` + version1 + `}`, `{'a':['y','x'],'b':2,` + version1 + `}`, "",
		},
		"a secret under a new name": {
			`{'a':secret('hunter2')}`, `{'b':'hunter2',` + version1 + `}`,
			`{'a':secret('hunter2'),'b':secret('hunter2'),` + version1 + `}`, "",
		},
	} {
		t.Run(why, func(t *testing.T) {
			f, r := startReading(t, "1", c.read, "a", "b")
			req := r.checked(step{inputs: `{}`, outputs: c.stored, news: `{}`})
			requireStateOnly(t, r.diff(req))
			requireProps(t, c.want, r.update(req))
			require.Contains(t, r.logged(), c.warning)
			require.Len(t, received[*pulumirpc.ReadRequest](f), 1)
			require.Empty(t, received[*pulumirpc.UpdateRequest](f))
		})
	}
}

func TestReadFallbackCausesNoChange(t *testing.T) {
	s := step{inputs: `{'a':1}`, news: `{'a':1}`}
	t.Run("the provider would undo what was read", func(t *testing.T) {
		_, r := startReading(t, "1", `{'a':1,'b':2}`)
		require.Equal(t, none, r.diff(r.checked(s)).GetChanges())
		require.Contains(t, r.logged(), "would cause a change")
	})
	t.Run("the object is gone", func(t *testing.T) {
		_, r := startReading(t, "", "")
		_, err := r.Diff(t.Context(), r.checked(s))
		require.ErrorContains(t, err, "no longer exists")
	})
	t.Run("no Check came before", func(t *testing.T) {
		f, r := startReading(t, "1", `{'a':1,'b':2}`, "b")
		require.Equal(t, none, r.diff(s.diffRequest()).GetChanges())
		f.requireNoCloudCall(t)
	})
}
