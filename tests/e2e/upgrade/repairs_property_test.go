package upgrade

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

var repairSeeds = flag.Int("repair-seeds", 4, "how many stacks the property test of repairs draws")

// A realEdit is what the program asks for, besides adapting to the new schema.
type realEdit string

const (
	noEdit       realEdit = "no edit"
	changed      realEdit = "changed"
	cleared      realEdit = "cleared"
	contradicted realEdit = "contradicted by the cloud"
)

// A draw is one resource with a change of schema and an edit.
type draw struct {
	unaided
	edit realEdit
}

func drawResource(random *rand.Rand) draw {
	variants := acme.Variants()
	v := variants[random.IntN(len(variants))]
	base := 200_000 + 3*random.IntN(200_000)
	a, b, other := fmt.Sprint(base), fmt.Sprint(base+1), fmt.Sprint(base+2)
	old, edit := v.Old(a, b), []realEdit{noEdit, noEdit, changed, cleared}[random.IntN(4)]
	if v.Implied != "" {
		if a = v.Implied; edit != noEdit {
			edit = contradicted
		}
	}
	now := object{}
	switch edit {
	case noEdit:
		now = v.New(a, b)
	case changed, contradicted:
		now = v.New([]string{other, b}[random.IntN(2)], []string{a, b}[random.IntN(2)])
	}
	if v.Nested {
		old["remark"], now["remark"] = "kept", "kept"
	}
	return draw{unaided{kind: v.Kind(), old: v.Place(old), new: v.Place(now)}, edit}
}

var drawnValue = regexp.MustCompile(`\d{6}`)

// valuesIn finds the drawn values in inputs or in a cloud object, whichever release shaped it.
func valuesIn(t *testing.T, o object) []string {
	t.Helper()
	text, err := json.Marshal(o)
	require.NoError(t, err)
	return drawnValue.FindAllString(string(text), -1)
}

func TestNoRealChangePassesForAMigration(t *testing.T) {
	t.Parallel()
	const resources = 50
	for seed := range *repairSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			draws, all := map[string]draw{}, unaidedStack{}
			for i := range resources {
				name := fmt.Sprint("r", i)
				draws[name] = drawResource(random)
				all[name] = draws[name].unaided
			}
			s := newStack(t, engine.Current, unaidedPlugin).up(all.program(acme.Old)).write(all.program(acme.New))
			if seed%2 == 0 {
				s.edit((*engine.State).StripDeltas)
			}

			blocked := s.upgradesAllowingWhatBlocks()
			// What blocks is the user's to solve, and could fail the update of the rest.
			maps.DeleteFunc(all, func(name string, _ unaided) bool { return blocked[name] != "" })
			s.edit(func(state *engine.State) {
				state.Deployment.Resources = slices.DeleteFunc(state.Deployment.Resources, func(r apitype.ResourceV3) bool {
					return blocked[r.URN.Name()] != ""
				})
			})
			changes := s.write(all.program(acme.New)).succeeds("up", "--skip-preview").Changes()

			var fixed, editFree int
			for _, name := range slices.Sorted(maps.Keys(draws)) {
				d := draws[name]
				about := fmt.Sprintf("%s, a %s, %s: %v -> %v", name, d.kind, d.edit, d.old, d.new)
				if d.edit == noEdit {
					if editFree++; blocked[name] == "" && changes[name] == "" {
						fixed++
					} else {
						t.Logf("not fixed: %s: %s%s", about, changes[name], blocked[name])
					}
				}
				if blocked[name] == "" {
					stored, err := s.Cloud.Peek(d.kind, name)
					require.NoError(t, err, about)
					assert.Equal(t, valuesIn(t, d.new), valuesIn(t, stored), "the cloud is not as the program says: %s", about)
					assert.NotContains(t, changes[name], "replace", about)
				}
			}
			t.Logf("fixed %d of %d changes with no edit; %d of %d resources blocked", fixed, editFree, len(blocked), resources)
		})
	}
}

// upgradesAllowingWhatBlocks returns the explanation for each resource that it had to allow.
func (s stack) upgradesAllowingWhatBlocks() map[string]string {
	s.t.Helper()
	o := s.upgrade("--yes")
	blocked := o.blocked()
	if o.Status == report.Blocked {
		var flags []string
		for name := range blocked {
			flags = append(flags, "--allow", name)
		}
		o = s.upgrade(append(flags, "--yes")...)
	}
	require.True(s.t, o.all.Succeeded())
	return blocked
}
