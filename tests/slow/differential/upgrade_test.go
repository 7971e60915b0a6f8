package differential

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
)

// upgradeAndUp runs plain Pulumi, after `stateshim upgrade` if the step has the new release. A group whose
// edits block the upgrade gets them afterwards. Without its edits, nothing may block.
func (s stack) upgradeAndUp(next step) engine.Result {
	if !next.upgrades {
		return s.up(next)
	}
	h := s.history
	all := s.upgrade()
	if blocked := all.Stacks[0].Blocked; len(blocked) > 0 {
		partial := next
		partial.groups = slices.Clone(next.groups)
		for group := range groupCount {
			if slices.ContainsFunc(blocked, func(f *report.Finding) bool { return concerns(f, group) }) {
				partial.groups[group] = h.deployedBefore(h.upgradeStep(), group)
			}
		}
		require.NoError(s.t, s.Write(h.program(partial, next.release)))
		all = s.upgrade()
		require.NoError(s.t, s.Write(h.program(next, next.release)))
	}
	if !all.Succeeded() {
		text := all.Plan() + all.Result()
		for group := range groupCount {
			if slices.ContainsFunc(all.Stacks[0].Blocked, func(f *report.Finding) bool { return concerns(f, group) }) {
				text += "\n" + h.story(group, h.upgradeStep())
			}
		}
		s.t.Fatalf("%s\nThe upgrade does not succeed:\n%s", h.title(s.mode, h.upgradeStep()), text)
	}
	return s.up(next)
}

// deployedBefore is a group as of the last step that reached it. An edit that a targeted step has left pending
// can block too: its preview makes outputs unknown, so a dependent may be replaced.
func (h history) deployedBefore(stepIndex, index int) group {
	last := stepIndex - 1
	for !h.steps[last].reaches(index) {
		last--
	}
	return h.steps[last].groups[index]
}

func concerns(f *report.Finding, group int) bool { return f.URN != "" && belongs(f.URN.Name(), group) }

// upgrade runs the command, which must not write to the cloud whatever its verdict.
func (s stack) upgrade() (all report.Report) {
	var stdout bytes.Buffer
	cmd := s.Tool(stateshimBinary, append([]string{"upgrade", "--yes", "--json"}, s.ruleFlags...)...)
	cmd.Stdout = &stdout
	result := s.MustObserve(s.t, cmd)
	require.NoError(s.t, json.Unmarshal(stdout.Bytes(), &all), result.Output)
	require.Empty(s.t, result.Writes(), "the upgrade wrote to the cloud")
	require.Equal(s.t, !all.Succeeded(), result.Failed, result.Output)
	r := all.Stacks[0]
	s.t.Logf("%s: %d migrate, %d left, %d blocked", r.Status, len(r.Migrates), len(r.Left), len(r.Blocked))
	return all
}
