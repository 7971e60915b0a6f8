package bridge_test

import (
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value/testprops"
	m "github.com/stateshim/stateshim/migrate"
)

type rules = []m.Rule

func applyTo(outputs string, all ...m.Rule) (m.State, error) {
	return m.Resource{Rules: all}.Apply(m.State{Outputs: testprops.Parse(outputs)})
}

// upstreamJSON is what the real bridge rebuilds from outputs and their delta.
func upstreamJSON(outputs resource.PropertyMap) (string, error) {
	delta, err := tfbridge.UnmarshalRawStateDelta(outputs[bridgestate.DeltaKey])
	if err != nil {
		return "", err
	}
	raw, err := delta.Recover(resource.NewProperty(outputs))
	return string(raw), err
}

func TestTheDeltaMovesWithTheValues(t *testing.T) {
	t.Parallel()
	const block = `{'block':{'someKey':1},'__pulumi_raw_state_delta':{'obj':{'ps':{'block':{'plu':{'i':{'obj':{}}}}}}}}`
	for _, c := range []struct {
		why             string
		rules           rules
		state, upstream string
	}{
		{"a block that becomes a list keeps its attribute", rules{m.Rename("block", "blocks"), m.Wrap("blocks")}, block, `{"block":[{"some_key":1}]}`},
		{"a kept name is not upstream's", rules{m.Rename("block", "blocks").Keep(), m.Wrap("blocks")}, block, `{"block":[{"some_key":1}]}`},
		{"any other rename is upstream's too", rules{m.Rename("block", "otherName")}, block, `{"other_name":[{"some_key":1}]}`},
		{
			"a list that becomes its element is still a list upstream",
			rules{m.Rename("subjects", "subject"), m.Unwrap("subject")},
			`{'subjects':[{'a':1}],'__pulumi_raw_state_delta':{'obj':{'renamed':{'subjects':'subject'},'ps':{'subjects':{'arr':{'el':{'0':{'obj':{}}}}}}}}}`,
			`{"subject":[{"a":1}]}`,
		},
		{
			"an entry that holds the old value does not hide an edit",
			rules{m.Default("a", m.Value(resource.NewProperty("new")))},
			`{'__pulumi_raw_state_delta':{'obj':{'ps':{'a':{'$secret':{'replace':{'raw':null}}},'b':{'$secret':{'replace':{'raw':null}}}}}}}`,
			`{"a":"new","b":null}`,
		},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			stored := testprops.Parse(c.state)
			got, err := m.Resource{Rules: c.rules}.Apply(m.State{Outputs: stored})
			require.NoError(t, err)
			upstream, err := upstreamJSON(got.Outputs)
			require.NoError(t, err)
			require.JSONEq(t, c.upstream, upstream)

			got.Outputs[bridgestate.DeltaKey] = stored[bridgestate.DeltaKey]
			stale, err := upstreamJSON(got.Outputs)
			require.True(t, err != nil || stale != upstream, "the stored delta would have done")
		})
	}
}

func TestTheDeltaFollowsKeyByAndKeys(t *testing.T) {
	t.Parallel()
	const delta = `'__pulumi_raw_state_delta':{'obj':{'ps':{'m':{'map':{'el':{'x':{'obj':{}}}}},` +
		`'l':{'arr':{'el':{'0':{'obj':{'renamed':{'v':'upstream_v'}}}}}}}}}}`
	const state = `{'l':[{'k':'someKey','v':1}],'m':{'x':{}},` + delta
	got, err := applyTo(state, m.KeyBy("l", "k"), m.Keys("m"))
	require.NoError(t, err)
	upstream, err := upstreamJSON(got.Outputs)
	require.NoError(t, err)
	require.JSONEq(t, `{"l":{"someKey":{"upstream_v":1}},"m":["x"]}`, upstream)

	got.Outputs[bridgestate.DeltaKey] = testprops.Parse(state)[bridgestate.DeltaKey]
	_, err = upstreamJSON(got.Outputs)
	require.Error(t, err, "the stored delta would have done")

	got, err = applyTo(`{'l':[{'k':{'$secret':'hunter2'}}],`+delta, m.KeyBy("l", "k"))
	require.NoError(t, err)
	require.False(t, got.Outputs.HasValue(bridgestate.DeltaKey), "it would spell out the secret key")
}
