// Package differential checks that the shim is never worse than no shim. Each seed draws a provider, a program
// and a history of edits. The history runs on the real engine in every mode, and after each `up` the cloud must
// be what the bare provider made of it.
package differential

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var bareTwice = flag.Bool("bare-twice", false, "also compare bare with bare, which shows false alarms")

var stateshimBinary, pluginBinary string

func TestCloudsAgree(t *testing.T) {
	toolchain, stateshim, err := acmetest.PrepareCommand()
	require.NoError(t, err)
	t.Cleanup(toolchain.Close)
	stateshimBinary = stateshim
	pluginBinary, err = toolchain.Build("./cmd/pulumi-resource-habits")
	require.NoError(t, err)
	empty, err := toolchain.NewStack()
	require.NoError(t, err)
	// Writing all of a large state after each resource would take most of the time.
	empty.Env = append(empty.Env, "PULUMI_SKIP_CHECKPOINTS=true")

	compared := modes
	if *bareTwice {
		compared = append(slices.Clone(modes), control)
	}
	for _, seed := range seeds() {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			h := drawHistory(seed)
			shared := branch(t, empty, h, control)
			shared.record(0, sharedSteps)
			wanted := branch(t, shared.Stack, h, control).record(sharedSteps, len(h.steps))
			for _, m := range compared {
				leftOut := isSample() && m.inSample != nil && !slices.Contains(m.inSample, seed)
				if leftOut || m.onlyUpgrades && h.upgradeStep() < 0 {
					continue
				}
				t.Run(m.name, func(t *testing.T) { branch(t, shared.Stack, h, m).compare(wanted) })
			}
		})
	}
}

// record takes the steps from first up to end as the control, and returns their outcomes by step.
func (s stack) record(first, end int) map[int]outcome {
	outcomes := map[int]outcome{}
	for i := first; i < end; i++ {
		deleted := s.watchDeletes()
		result := s.take(s.history.steps[i])
		if result.Failed {
			s.t.Fatalf("%s\nThe history is at fault, since the bare provider fails:\n%s",
				s.history.title(s.mode, i), s.history.failure(result, i))
		}
		o := s.outcome(result)
		o.deleted = deleted()
		outcomes[i] = o
		s.keepAdopted(outcomes[i])
	}
	return outcomes
}

// compare takes the steps after the shared ones. It reports only the first difference in each group,
// because later ones follow from it.
func (s stack) compare(wanted map[int]outcome) {
	h, diverged := s.history, map[int]bool{}
	for i := sharedSteps; i < len(h.steps); i++ {
		s.index, s.wanted = i, wanted[i]
		result := s.take(h.steps[i])
		if result.Failed {
			s.t.Fatalf("%s\nThe update fails, where the control succeeds:\n%s",
				h.title(s.mode, i), h.failure(result, i))
		}
		got := s.outcome(result)
		if s.mode.unguarded {
			s.keepAdopted(got)
		}
		for group := range groupCount {
			if lines := differences(wanted[i], got, group); len(lines) > 0 && !diverged[group] {
				diverged[group] = true
				s.t.Errorf("%s\n%s\nThe cloud differs (objects are name|region|anchor|owner):\n  %s",
					h.title(s.mode, i), h.story(group, i), strings.Join(lines, "\n  "))
			}
		}
	}
}
