package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// A search is the work on one resource.
type search struct {
	Subject
	ctx   context.Context
	shape shape

	// stored is the attempt that changes nothing, and best the one that the steps so far have come to.
	stored, best *attempt
	// labelled is the attempt that decideLabel last looked at. undecided is set if it may be old or current.
	labelled  *attempt
	undecided error
	// upgradersSawAll means that a delta makes no difference to state that has none.
	upgradersSawAll bool

	// readFrom is the attempt whose state was read. The read gave readErr, or else evidence.
	readFrom *attempt
	readErr  error
	evidence []evidence
	// unhashed has the outputs that were taken from the stored inputs.
	unhashed []resource.PropertyKey
	// fresh is what the provider would give a new resource.
	fresh func() resource.PropertyMap
}

func newSearch(ctx context.Context, subject Subject) *search {
	s := &search{Subject: subject, ctx: ctx}
	s.Old = sync.OnceValue(func() (old Release) {
		if subject.Old != nil {
			old = subject.Old()
		}
		return old
	})
	s.stored = s.try(recipe{})
	s.best = s.stored
	s.shape = shapeOf(s.New.Schema, s.stored.Type)
	s.fresh = sync.OnceValue(func() resource.PropertyMap {
		_, isBridged := s.stored.schemaVersion()
		return s.Proposal.Provider.AsNew(ctx, isBridged)
	})
	return s
}

func (s *search) try(r recipe) *attempt {
	proposal := s.Proposal
	proposal.Take = r.take
	// What a refresh rule would do, the take does.
	proposal.Rules = slices.DeleteFunc(Rules(r.repairs), func(r rule.Rule) bool { return r.Kind == rule.Refresh })
	if r.described {
		proposal.Describe = s.describe
	}
	return newAttempt(s.ctx, s.Migrator.Try(s.ctx, proposal), r)
}

// smallest tries repairs on top of a recipe, and leaves out each one that is not needed for a good result. It
// returns nil if all of them together do not give one.
func (s *search) smallest(base recipe, more []Repair, isGood func(*attempt) bool) *attempt {
	if len(more) == 0 {
		return nil
	}
	best := s.try(base.with(more...))
	if !isGood(best) {
		return nil
	}
	for i := len(more) - 1; i >= 0 && len(more) > 1; i-- {
		fewer := slices.Delete(slices.Clone(more), i, i+1)
		if a := s.try(base.with(fewer...)); isGood(a) && !best.isLessHarmfulThan(a) {
			best, more = a, fewer
		}
	}
	return best
}

// isAged reports whether there is an upgrade to speak of: a version rises, or the state shows its age.
func (s *search) isAged() bool {
	return s.Rises || s.stored.isBehind(s.stored.Ruled.Outputs) || len(s.shape.misfits(s.stored.Ruled)) > 0
}

// needsRepair reports whether an attempt leaves an error, a lost value, or a change that the program's own edits
// may not explain.
func (s *search) needsRepair(a *attempt) bool {
	switch {
	case a.Rejected:
		return false
	case a.failed(), len(s.lost(a)) > 0, len(s.erased(a)) > 0:
		return true
	case a.Unchanged():
		return false
	}
	aged := s.isAged()
	if aged && (len(a.Diff.Replacing) > 0 || a.isBehind(a.plan().State.Outputs)) {
		return true
	}
	// The Plugin Framework names every computed output in any diff.
	roots := a.roots()
	if slices.ContainsFunc(roots, a.isEdited) {
		roots = slices.DeleteFunc(roots, func(root resource.PropertyKey) bool { return !s.shape.takes(root) })
	}
	return slices.ContainsFunc(roots, func(root resource.PropertyKey) bool {
		if a.isEdited(root) {
			return aged && s.givesWhatStateLacks(a, root)
		}
		return aged || a.replaces(root) || s.lacks(a.Ruled.Outputs, rule.Path{string(root)})
	})
}

func (s *search) givesWhatStateLacks(a *attempt, root resource.PropertyKey) bool {
	outputs := a.Ruled.Outputs
	return slices.ContainsFunc(s.shape.slots(outputs), func(slot slot) bool {
		return rule.Root(slot.path) == root && len(facts(a.Program, slot.path)) > 0 && s.lacks(outputs, firstOf(slot.path))
	})
}

func (s *search) noObject() bool { return errors.Is(s.readErr, migrator.ErrNoObject) }

// obstacle is why the best attempt cannot be stored, if it cannot.
func (s *search) obstacle() error {
	a := s.best
	switch {
	case s.noObject() && (a.failed() || len(a.Diff.Replacing) > 0):
		return errors.New("it must be read to be migrated, and no longer exists. Run `pulumi refresh` first")
	case a.failed():
		// The first error is the one that a person can act on.
		return errors.Join(cmp.Or(s.stored.err(), a.err()), s.undecided)
	case s.undecided != nil:
		return s.undecided
	case s.readErr != nil && !s.noObject():
		return fmt.Errorf("it must be read to be migrated, and %w", s.readErr)
	case !s.Proposal.Cloud.Forbidden:
		return nil
	}
	// The provider may have renamed such an input, and would then never be told that the program has cleared it.
	for _, m := range s.lost(a) {
		if m.isInput && m.isGone() && a.weight(rule.Root(m.Path)) == (weight{}) && len(facts(a.Program, m.Path)) == 0 {
			return fmt.Errorf("the stored input %s has no place in the new schema, and --no-read forbids a read, so it "+
				"is not known what became of it. A `rename` or `drop` rule would say", value.PathString(m.Path))
		}
	}
	return nil
}
