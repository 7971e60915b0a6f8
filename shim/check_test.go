package shim_test

import (
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/migrate"
)

func TestCheckMigratesOldInputs(t *testing.T) {
	eachOldState(t, func(t *testing.T, s oldState, f *fake, r *run) {
		requireProps(t, s.news, r.check(s.step).GetInputs())
		requireProps(t, s.wantInputs, last[*pulumirpc.CheckRequest](t, f).GetOlds())
		f.requireNoCloudCall(t)
	})
}

// Newer engines send old outputs in a field that this build may not know.
func TestCheckMigratesAndStripsOldOutputs(t *testing.T) {
	bothWays(t, "field 9", func(t *testing.T, start starter) {
		data, err := proto.Marshal(props(`{'old':secret('hunter2')}`))
		require.NoError(t, err)
		req := &pulumirpc.CheckRequest{Urn: thingURN, Olds: props(`{}`), News: props(`{}`)}
		req.ProtoReflect().SetUnknown(protowire.AppendBytes(protowire.AppendTag(nil, 9, protowire.BytesType), data))
		f := &fake{}
		_, err = start(t, f, rules(migrate.Rename("old", "new"))).Check(t.Context(), req)
		require.NoError(t, err)
		requireProps(t, `{'new':'hunter2'}`, rpc.OldOutputs(last[*pulumirpc.CheckRequest](t, f)))
	})
}

func TestCheckTranslatesKeptNames(t *testing.T) {
	f := &fake{}
	r := start(t, f, rules(migrate.Rename("old", "new").Keep(), migrate.Wrap("new")))
	requireProps(t, `{'old':secret('x'),'new':secret(['x'])}`, r.check(step{news: `{'old':secret('x')}`}).GetInputs())
	requireProps(t, `{'new':['x']}`, last[*pulumirpc.CheckRequest](t, f).GetNews())

	failures := r.check(step{news: `{'old':'x','new':['y']}`}).GetFailures()
	require.Len(t, failures, 1, "neither of two values may win in silence")
	require.Contains(t, failures[0].GetReason(), "set only new")
}
