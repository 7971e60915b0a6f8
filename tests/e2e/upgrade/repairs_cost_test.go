package upgrade

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

func TestARepairCostsOneReadAndFewCalls(t *testing.T) {
	t.Parallel()
	const count = 100
	all := unaidedStack{}
	for i := range count {
		id := fmt.Sprint("a", i)
		all[fmt.Sprint("r", i)] = unaided{kind: "zone", old: object{"accountId": id}, new: object{"account": object{"id": id}}}
	}
	old := newStack(t, engine.Current, acme.Plugin{Counted: true}).up(all.program(acme.Old))
	old.write(all.program(acme.New))
	// A dry run leaves out the plain preview at the end, which would flatter the ratio.
	calls := func(flags ...string) int {
		log := acme.Questions(old.Cloud)
		mark, err := log.Mark()
		require.NoError(t, err)
		o := old.upgrade(append(flags, "--dry-run")...)
		require.True(t, o.all.Succeeded())
		require.Empty(t, o.Left)
		require.Len(t, byName(o.Migrates), count)
		require.Equal(t, len(flags) == 0, len(o.Repairs) >= count, "only the run without rules needs repairs")
		if len(flags) == 0 {
			require.Len(t, o.Calls, count, "reads")
		}
		asked, err := log.Since(mark)
		require.NoError(t, err)
		return len(asked)
	}
	ruled, repaired := calls("--rules", acmeRules), calls()
	t.Logf("%d calls with rules, %d with repairs", ruled, repaired)
	assert.LessOrEqual(t, repaired, 4*ruled)
}
