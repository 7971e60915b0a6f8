package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// A made-up value that the provider refuses hides all that would come after: Check's defaults, and the Diff. So such
// a state is settled, and tried again.

// settled is the trial of a state like t's that the provider objects to less; nil if none is found.
func (t *trial) settled() *trial {
	if t.stored.madeFrom == nil || !slices.ContainsFunc(t.findings, isRefusal) {
		return nil
	}
	s := &settler{trial: t, best: t.stored, rejections: t.rejectionsOf(t.stored)}
	s.replaceTexts()
	s.replaceNumbers()
	s.leaveOutRejected(nil)
	s.leaveOutFailing()
	if value.Identical(s.best.Inputs, t.stored.Inputs) {
		return nil
	}
	return t.judge(s.best, t.moved)
}

func isRefusal(f *Finding) bool {
	return f.Excuse == madeUpExcuse && (f.Check == InputsAccepted || f.Check == Migrates)
}

type settler struct {
	*trial
	best       Stored
	rejections []rejection // of best
}

func (t *trial) rejectionsOf(stored Stored) []rejection {
	other := t.newTrial(stored, nil)
	inputs, err := other.migratedInputs(stored.Inputs)
	if err != nil {
		return []rejection{{reason: err.Error()}}
	}
	_, rejections := other.check(t.newProcess(), stored.Inputs, programOf(inputs))
	return rejections
}

func (s *settler) keepIfBetter(other Stored) bool {
	rejections := s.rejectionsOf(other)
	if len(rejections) >= len(s.rejections) {
		return false
	}
	s.best, s.rejections = other, rejections
	return true
}

// reasons is why Check rejects a property, unless its value was chosen by the test.
func (s *settler) reasons(key resource.PropertyKey) (all []string) {
	for _, r := range s.rejections {
		if (r.key == "" || r.key == key) && !slices.Contains(s.stored.adjusted, key) {
			all = append(all, r.reason)
		}
	}
	return all
}

var quotedWord = regexp.MustCompile(`"([^"\s]+)"`)

// replaceTexts tries the words that a rejection quotes, since it often lists the valid ones, and common formats.
func (s *settler) replaceTexts() {
	const mostWords = 4
	leaves := value.Strings(s.best.Inputs, func(string) bool { return true })
	slices.SortFunc(leaves, func(a, b value.Leaf) int {
		return strings.Compare(value.PathString(a.Path), value.PathString(b.Path))
	})
	for _, leaf := range leaves {
		reasons := s.reasons(rule.Root(leaf.Path))
		if len(reasons) == 0 {
			continue
		}
		var texts []string
		for _, reason := range reasons {
			if strings.Contains(reason, leaf.Text) {
				for _, match := range quotedWord.FindAllStringSubmatch(reason, mostWords) {
					texts = append(texts, match[1])
				}
			}
		}
		texts = append(texts,
			newGenerator(s.spec, 0, leaf.Text).uuid(), leaf.Text+"@example.test", "https://example.test/"+leaf.Text)
		for _, text := range texts {
			if s.keepIfBetter(s.best.with(leaf.Path, text)) {
				break
			}
		}
	}
}

// replaceNumbers tries both ends of the usual ranges.
func (s *settler) replaceNumbers() {
	for _, key := range s.best.Inputs.StableKeys() {
		for _, number := range []float64{1, 1000} {
			if s.best.Inputs[key].IsNumber() && len(s.reasons(key)) > 0 {
				s.keepIfBetter(s.best.with(rule.Path{string(key)}, number))
			}
		}
	}
}

// leaveOutRejected removes, innermost first, what Check still rejects. Inputs that exclude each other are the most.
func (s *settler) leaveOutRejected(path rule.Path) {
	for _, step := range slices.Backward(stepsAt(s.best.State, path)) {
		at := append(slices.Clip(path), step)
		if len(s.reasons(rule.Root(at))) == 0 || value.IsNull(value.Get(s.best.Inputs, at)) {
			continue
		}
		s.leaveOutRejected(at)
		emptiesBlock := len(path) > 0 && len(stepsAt(s.best.State, path)) == 1
		if _, isKey := step.(string); isKey && !emptiesBlock && len(s.reasons(rule.Root(at))) > 0 && s.isOptional(at) {
			s.keepIfBetter(s.best.withoutInput(at))
		}
	}
}

// leaveOutFailing starts again from the required inputs, and takes back each other one with which the state migrates.
func (s *settler) leaveOutFailing() {
	migrates := func(stored Stored) bool { return s.try(stored, nil).finding(Migrates) == nil }
	if migrates(s.best) {
		return
	}
	var out []rule.Path
	for _, key := range s.best.Inputs.StableKeys() {
		if path := (rule.Path{string(key)}); s.isOptional(path) && !slices.Contains(s.stored.adjusted, key) {
			out = append(out, path)
		}
	}
	if !migrates(s.best.without(out...)) {
		return
	}
	for i := len(out) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(out), i, i+1); migrates(s.best.without(fewer...)) {
			out = fewer
		}
	}
	s.best = s.best.without(out...)
}

// isOptional reports whether the old version let a program leave out an input.
func (s *settler) isOptional(path rule.Path) bool {
	return !slices.Contains(s.stored.madeFrom.requiredBeside(path), path[len(path)-1].(string))
}

// withoutInput keeps an output that the old version always stored.
func (s Stored) withoutInput(path rule.Path) Stored {
	smaller := s.without(path)
	if len(path) == 1 && slices.Contains(s.madeFrom.Required, string(rule.Root(path))) {
		smaller.Outputs = s.Outputs
	}
	return smaller
}

// merge adds the findings of the settled trial to those of the first, whose made-up values no longer matter.
func merge(first, settled []*Finding) []*Finding {
	all := slices.DeleteFunc(slices.Clone(first), func(f *Finding) bool { return f.Excuse == madeUpExcuse })
	for _, f := range settled {
		switch i := slices.IndexFunc(all, f.is); {
		case i < 0:
			all = append(all, f)
		case f.Rule != "" && all[i].Rule == "":
			all[i] = f
		}
	}
	return all
}
