package differential

import (
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/tests/internal/provider/habits"
)

var (
	seedCount = flag.Uint64("seeds", 0, "run the seeds from 1 to this one, in place of the sample")
	onlySeed  = flag.Uint64("seed", 0, "run only this seed")
)

// sample has seeds that have each caught the shim doing harm: a skipped update, a reordered set, drift taken
// for a migration, or a wrong verdict of the delete guard. Any change to the draws gives them other
// histories, so add new draws after the existing ones, or choose the seeds again.
var sample = []uint64{1, 8, 19, 21, 23, 27, 29, 31, 60}

func isSample() bool { return *onlySeed == 0 && *seedCount == 0 }

func seeds() []uint64 {
	if *onlySeed > 0 {
		return []uint64{*onlySeed}
	}
	if isSample() {
		return sample
	}
	var all []uint64
	for seed := range *seedCount {
		all = append(all, seed+1)
	}
	return all
}

func TestHistoryFollowsFromTheSeed(t *testing.T) {
	for _, seed := range sample {
		assert.Equal(t, drawHistory(seed), drawHistory(seed), "seed %d", seed)
	}
}

func TestSampleHasEveryKindOfHistory(t *testing.T) {
	var histories []history
	for _, seed := range sample {
		histories = append(histories, drawHistory(seed))
	}
	upgrades := func(s step) bool { return s.upgrades }
	wanted := map[string]func(history) bool{
		"an upgrade":           func(h history) bool { return slices.ContainsFunc(h.steps, upgrades) },
		"no upgrade":           func(h history) bool { return !slices.ContainsFunc(h.steps, upgrades) },
		"a step with a target": func(h history) bool { return slices.ContainsFunc(h.steps, step.isTargeted) },
	}
	for _, kind := range []habits.Kind{habits.SDKv2, habits.Framework, habits.Native} {
		for name, has := range wanted {
			found := slices.ContainsFunc(histories, func(h history) bool { return h.provider.Kind == kind && has(h) })
			assert.True(t, found, "the sample has no %s history with %s", kind, name)
		}
	}
}
