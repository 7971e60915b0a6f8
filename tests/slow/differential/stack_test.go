package differential

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/habits"
)

// A stack goes through a history in one mode.
type stack struct {
	*engine.Stack
	t       *testing.T
	history history
	mode    mode
	// ruleFlags give a stateshim command the provider's rules, if it has any.
	ruleFlags []string
	// index is that of the step under way, and wanted what the control made of it.
	index  int
	wanted outcome
}

// branch copies a stack and its cloud, and installs the history's provider as the mode wants it.
func branch(t *testing.T, from *engine.Stack, h history, m mode) stack {
	clone := from.MustClone(t)
	for _, release := range []habits.Release{habits.Old, habits.New} {
		plugin := habits.Plugin{Provider: h.provider, Release: release, Linked: m.linked, Cloud: clone.Cloud}
		description, err := json.Marshal(plugin)
		require.NoError(t, err)
		variable := habits.PluginVariable + "=" + string(description)
		require.NoError(t, clone.InstallBinary(habits.Name, string(release), pluginBinary, variable))
	}
	s := stack{Stack: clone, t: t, history: h, mode: m}
	rules, err := h.provider.Rules()
	require.NoError(t, err)
	if rules != nil {
		s.ruleFlags = []string{"--rules", engine.TempFile(t, "rules.json", string(rules))}
	}
	return s
}

// through returns the same stack, with Pulumi run by a stateshim command.
func (s stack) through(command ...string) stack {
	s.Stack = s.Wrapped(slices.Concat([]string{stateshimBinary}, command, s.ruleFlags, []string{"--"})...)
	return s
}

func (s stack) up(next step) engine.Result {
	result, err := s.Run(append([]string{"up", "--skip-preview"}, next.flags()...)...)
	require.NoError(s.t, err)
	return result
}

// take makes all of a step happen.
func (s stack) take(next step) engine.Result {
	s.age(next.aging)
	s.drift(next.drifts)
	release := next.release
	if s.mode.staysOld {
		release = habits.Old
	}
	require.NoError(s.t, s.Write(s.history.program(next, release)))
	return s.mode.up(s, next)
}

func (s stack) age(byName map[string]aging) {
	if len(byName) == 0 {
		return
	}
	state := s.MustExport(s.t)
	for name, a := range byName {
		outputs := state.Resource(name).Outputs
		if a.dropsDelta {
			delete(outputs, engine.DeltaKey)
		}
		if a.dropsVersion {
			delete(outputs, "__meta")
		}
		for _, set := range habits.Sets() {
			items, isList := outputs[set].([]any)
			require.True(s.t, isList, "%s of %s is %v", set, name, outputs[set])
			outputs[set] = slices.Concat(items[a.rotation:], items[:a.rotation])
		}
	}
	require.NoError(s.t, s.Import(state))
}

func (s stack) drift(drifts []drift) {
	for at, object := range s.objects() {
		for _, d := range drifts {
			if object["name"] == d.name {
				object[d.attribute] = d.value
				require.NoError(s.t, s.Cloud.Update(at.kind, at.key, object))
			}
		}
	}
}
