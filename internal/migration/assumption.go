package migration

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// checkAssumingIgnored checks translated inputs, with the stored value wherever ignoreChanges may have
// taken one away. It returns nil for the assumption if it made none; see [operation.Assumption].
func (s *step) checkAssumingIgnored(
	req *pulumirpc.CheckRequest, program rule.Program,
) (checked, *operation.Assumption) {
	a := &operation.Assumption{Request: req, Olds: s.now.inputs, News: program.Inputs, Conflicts: program.Conflicts}
	result := s.checkAssuming(a, nil)
	vacated := program.Vacated
	if result.accepted() && len(vacated) > 0 {
		// A default or a generated name that the provider restores by itself must stay a default.
		inputs, _ := rpc.Decode(result.resp.GetInputs()) // what cannot be read is absent
		vacated = slices.DeleteFunc(slices.Clone(vacated), func(path rule.Path) bool {
			return value.Equal(value.Get(inputs, path), value.Get(a.Olds, path))
		})
	}
	if len(vacated) > 0 {
		if restored := s.checkAssuming(a, vacated); restored.accepted() {
			result, a.Vacated = restored, vacated
		}
	}
	if len(a.Conflicts) == 0 && len(a.Vacated) == 0 {
		return result, nil
	}
	return result, a
}

// checkAssuming checks the new inputs with the stored values at the conflicts and at the given paths.
func (s *step) checkAssuming(a *operation.Assumption, vacated []rule.Path) checked {
	var edits []rule.Assignment
	for _, conflict := range a.Conflicts {
		edits = append(edits, rule.Assignment{Path: conflict.At, Value: value.Get(a.Olds, conflict.At)})
	}
	for _, path := range vacated {
		edits = append(edits, rule.Assignment{Path: path, Value: value.Get(a.Olds, path)})
	}
	return s.checkReferences(a.Request, a.News, edits)
}

// settleAssumption takes out of the new inputs what Check wrongly assumed to be ignored.
func (s *step) settleAssumption() error {
	a := s.noted.Assumption
	if a == nil {
		return nil
	}
	isIgnored := func(path rule.Path) bool {
		return slices.ContainsFunc(s.ignored.all, func(outer rule.Path) bool { return rule.Within(path, outer) })
	}
	for _, conflict := range a.Conflicts {
		if !isIgnored(conflict.At) {
			return errors.New(bothNames(conflict.Rule))
		}
	}
	confirmed := slices.DeleteFunc(slices.Clone(a.Vacated), func(path rule.Path) bool { return !isIgnored(path) })
	if len(confirmed) == len(a.Vacated) {
		return nil
	}
	result := s.checkAssuming(a, confirmed)
	if result.err != nil {
		return result.err
	}
	var reasons []string
	for _, failure := range result.resp.GetFailures() {
		reasons = append(reasons, failure.GetReason())
	}
	if reasons != nil {
		return errors.New("the provider rejects its inputs: " + strings.Join(reasons, "; "))
	}
	var err error
	s.now.news, err = rpc.Decode(result.resp.GetInputs())
	return err
}

func bothNames(r *rule.Rule) string {
	return fmt.Sprintf("%s and %s are one property, and have different values; set only %[2]s",
		value.PathString(r.Path), value.PathString(r.To))
}
