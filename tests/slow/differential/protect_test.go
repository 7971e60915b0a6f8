package differential

import (
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/engine"
)

// protectedUp takes a step in three updates, since nearly every step deletes something in some group:
//
//  1. With --protect, the groups in which the control deleted nothing. That must succeed.
//  2. With --protect, the other groups. That must delete nothing.
//  3. Without it, what is left. The writes of all three are then compared with the control's, which shows that the
//     stop has neither lost nor repeated any work.
func (s stack) protectedUp(next step) engine.Result {
	var quiet, others []int
	for group := range groupCount {
		deletes := slices.ContainsFunc(s.wanted.deleted, func(key string) bool { return belongs(key, group) })
		switch {
		case !next.reaches(group):
		case deletes || next.upgrades: // the engine refuses targets while a default provider changes its version
			others = append(others, group)
		default:
			quiet = append(quiet, group)
		}
	}
	var calls []cloud.Call
	deleted := s.watchDeletes()
	protected := func(part step) engine.Result {
		require.NoError(s.t, s.Write(s.history.program(part, part.release)))
		result := s.through("run", "--protect").up(part)
		require.Empty(s.t, deleted(), s.history.title(s.mode, s.index))
		calls = append(calls, result.Calls...)
		result.Calls = calls
		return result
	}

	if quiet != nil {
		part := next
		part.targets, part.groups = quiet, slices.Clone(next.groups)
		for _, group := range others {
			part.groups[group] = s.history.deployedBefore(s.index, group)
		}
		if result := protected(part); result.Failed || others == nil {
			return result
		}
		next.targets = others
	}
	result := protected(next)
	if !result.Failed || len(s.wanted.deleted) == 0 {
		return result
	}
	require.Contains(s.t, result.Output, "stateshim: --protect stopped the run", s.history.title(s.mode, s.index))

	next.refresh = false // the update that was stopped has stored that
	result = s.through("run").up(next)
	result.Calls = append(calls, result.Calls...)
	return result
}
