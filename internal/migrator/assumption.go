package migrator

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// checkAssumingIgnored checks translated inputs, with the stored value wherever ignoreChanges may have
// taken one away. It returns nil for the assumption if it made none; see [operation.Assumption].
func checkAssumingIgnored(ctx context.Context, m Migration, program rule.Program) (variation, *operation.Assumption) {
	a := &operation.Assumption{
		Olds: m.Now.Inputs, Outputs: m.Now.Outputs, News: program.Inputs, Conflicts: program.Conflicts,
	}
	result := checkAssuming(ctx, m, a, nil)
	vacated := program.Vacated
	if result.IsAccepted() && len(vacated) > 0 {
		// A default or a generated name that the provider restores by itself must stay a default.
		inputs, _ := result.Inputs() // what cannot be read is absent
		vacated = slices.DeleteFunc(slices.Clone(vacated), func(path rule.Path) bool {
			return value.Equal(value.Get(inputs, path), value.Get(a.Olds, path))
		})
	}
	if len(vacated) > 0 {
		if restored := checkAssuming(ctx, m, a, vacated); restored.IsAccepted() {
			result = restored
			a.Vacated = vacated
		}
	}
	if len(a.Conflicts) == 0 && len(a.Vacated) == 0 {
		return result, nil
	}
	return result, a
}

// checkAssuming checks the new inputs with the stored values at the conflicts and at the given paths.
func checkAssuming(ctx context.Context, m Migration, a *operation.Assumption, vacated []rule.Path) variation {
	var edits []rule.Assignment
	for _, conflict := range a.Conflicts {
		edits = append(edits, rule.Assignment{Path: conflict.At, Value: value.Get(a.Olds, conflict.At)})
	}
	for _, path := range vacated {
		edits = append(edits, rule.Assignment{Path: path, Value: value.Get(a.Olds, path)})
	}
	assumed := Resource{URN: m.Now.URN, Inputs: a.Olds, Outputs: a.Outputs, News: rule.Edit(a.News, edits)}
	return checker{m.provider.Check, assumed, m.operation}.withNewIDs(ctx)
}

// confirmAssumption takes out of the new inputs what Check wrongly assumed to be ignored.
func confirmAssumption(ctx context.Context, m Migration) (Migration, error) {
	a := m.noted.Assumption
	if a == nil {
		return m, nil
	}
	for _, conflict := range a.Conflicts {
		if !m.ignored.covers(conflict.At) {
			return m, errors.New(bothNames(conflict.Rule))
		}
	}
	confirmed := slices.DeleteFunc(slices.Clone(a.Vacated), func(path rule.Path) bool { return !m.ignored.covers(path) })
	if len(confirmed) == len(a.Vacated) {
		return m, nil
	}

	result := checkAssuming(ctx, m, a, confirmed)
	if err := result.refusal(); err != nil {
		return m, err
	}
	news, err := result.Inputs()
	if err == nil {
		m.Now.News = news
	}
	return m, err
}

func bothNames(r *rule.Rule) string {
	return fmt.Sprintf("%s and %s are one property, and have different values; set only %[2]s",
		value.PathString(r.Path), value.PathString(r.To))
}
