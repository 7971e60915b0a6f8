package shim_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReplacementDueOnlyToAnOutdatedReferenceStops(t *testing.T) {
	bothWays(t, "no pair and no rule", func(t *testing.T, start starter) {
		r := start(t, &fake{replaces: []string{"ref", "zone"}, rejects: wantsFullID})
		_, err := r.Diff(t.Context(), r.checked(step{inputs: `{'ref':'1'}`, news: `{'ref':'/things/1'}`}))
		require.ErrorContains(t, err, "`rewrite` rule for ref")
		require.ErrorContains(t, err, "--replace")

		for why, s := range map[string]step{
			"another target":           {inputs: `{'ref':'1'}`, news: `{'ref':'/things/12'}`},
			"another replacing change": {inputs: `{'ref':'1','zone':'a'}`, news: `{'ref':'/things/1','zone':'b'}`},
			"the old value is valid":   {inputs: `{'zone':'a'}`, news: `{'zone':'eu/a'}`},
		} {
			require.NotEmpty(t, r.diff(r.checked(s)).GetReplaces(), why)
		}
	})
}
