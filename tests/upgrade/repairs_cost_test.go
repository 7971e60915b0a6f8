package upgrade

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/acme"
	"github.com/stateshim/stateshim/tests/engine"
)

func TestLikeResourcesShareTheSearch(t *testing.T) {
	t.Parallel()
	const count = 100
	for name, like := range map[string]func(value string) unaided{
		"a move": func(id string) unaided {
			return unaided{kind: "zone", old: object{"accountId": id}, new: object{"account": object{"id": id}}}
		},
		"a reshape": func(name string) unaided {
			subject := object{"commonName": name}
			return unaided{kind: "certificate", old: object{"subjects": []any{subject}}, new: object{"subject": subject}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all := unaidedStack{}
			for i := range count {
				all[fmt.Sprint("r", i)] = like(fmt.Sprint("value", i))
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
				asked, err := log.Since(mark)
				require.NoError(t, err)
				return len(asked)
			}
			ruled := calls("--rules", acmeRules)
			repaired := calls()
			t.Logf("%d calls with rules, %d with repairs", ruled, repaired)
			assert.LessOrEqual(t, repaired, 2*ruled)
		})
	}
}
