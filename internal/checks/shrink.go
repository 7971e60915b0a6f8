package checks

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// withSmallestStates gives one to each failure that has none.
func withSmallestStates(t trial) trial {
	t.findings = t.findings.editFailures(func(f Finding) Finding {
		if f.Smallest.Outputs == nil {
			f.Smallest = smallest(t.target, f)
		}
		return f
	})
	return t
}

// smallest is the least of the stored state that shows a failure.
func smallest(t target, f Finding) migrate.State {
	// Every change at a path has the same words, so there the value must stay, or the cause could be another.
	root := rootOf(f.Path)
	return shrink(t.stored, func(smaller Stored) bool {
		isKept := value.Equal(smaller.Inputs[root], t.stored.Inputs[root]) &&
			value.Equal(smaller.Outputs[root], t.stored.Outputs[root])
		if f.isChange() && !isKept {
			return false
		}
		return judge(t.with(smaller)).findings.failures().repeat(f)
	}).State
}

// shrink removes from state, outermost first, whatever the fault shows without.
func shrink(state Stored, shows func(Stored) bool) Stored {
	attempts := 400 // each is a whole trial
	adopt := func(smaller Stored) bool {
		attempts--
		if attempts < 0 || !shows(smaller) {
			return false
		}
		state = smaller
		return true
	}
	for _, key := range []resource.PropertyKey{bridgestate.DeltaKey, bridgestate.MetaKey, bridgestate.DefaultsKey} {
		smaller := state
		smaller.Inputs = maps.Clone(state.Inputs)
		smaller.Outputs = maps.Clone(state.Outputs)
		delete(smaller.Inputs, key)
		delete(smaller.Outputs, key)
		adopt(smaller)
	}
	var inside func(path rule.Path)
	inside = func(path rule.Path) {
		var kept []rule.Path
		for _, step := range slices.Backward(stepsAt(state.State, path)) {
			at := append(slices.Clip(path), step)
			if !adopt(state.without(at)) {
				kept = append(kept, at)
			}
		}
		for _, at := range kept {
			if attempts > 0 {
				inside(at)
			}
		}
	}
	inside(nil)
	return state
}

// stepsAt lists the keys or indexes below a path, in the inputs or the outputs.
func stepsAt(state migrate.State, path rule.Path) rule.Path {
	var steps rule.Path
	for _, m := range []resource.PropertyMap{state.Inputs, state.Outputs} {
		v, _ := value.Unwrap(value.Get(m, path))
		switch {
		case v.IsObject():
			for _, key := range v.ObjectValue().StableKeys() {
				if !bridgestate.IsReserved(key) && key != rule.Wildcard && !slices.Contains(steps, any(string(key))) {
					steps = append(steps, string(key))
				}
			}
		case v.IsArray():
			for i := len(steps); i < len(v.ArrayValue()); i++ {
				steps = append(steps, i)
			}
		}
	}
	return steps
}
