package repair

import (
	"fmt"
	"slices"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// read sets aside what does not fit, and takes from one read what state then lacks.
func (s *search) read() {
	named, within := s.differing(s.best)
	// A diff may name only the block that a new input is in.
	within = slices.DeleteFunc(within, func(slot slot) bool { return len(facts(s.best.Program, slot.path)) == 0 })
	named = slices.DeleteFunc(slices.Concat(named, within), func(slot slot) bool { return !slot.lacking })
	lost := s.lost(s.best)
	if s.proposal.Cloud.Forbidden || len(named)+len(lost) == 0 {
		return
	}
	var aside []Repair
	for i, m := range lost {
		// Only a whole property can be missing, and so be read again.
		for lost[i].Path[len(lost[i].Path)-1] == rule.Wildcard {
			lost[i].Path = lost[i].Path[:len(lost[i].Path)-1]
		}
		aside = append(aside, Repair{Rule: fmt.Sprintf("{drop: %s, when: {%s}}", quoted(lost[i].Path), m.condition())})
	}
	bare := s.best
	if len(aside) > 0 {
		bare = s.with(aside...)
	}
	// A value that is gone may have a new name in the same object.
	var wanted []rule.Path
	for _, slot := range s.slots(bare.Ruled.Outputs) {
		if value.IsNull(slot.value) && slices.ContainsFunc(lost, func(m misfit) bool {
			sameObject := keysOf(m.Path[:len(m.Path)-1]) == keysOf(slot.path[:len(slot.path)-1])
			return keysOf(m.Path) == keysOf(slot.path) || m.isGone() && sameObject && slot.lacking
		}) {
			named = append(named, slot)
		}
	}
	for _, slot := range named {
		wanted = append(wanted, slot.path)
	}
	found, err := s.provided(bare, wanted)
	if s.proposal.Cloud.FoundNothing() {
		gone := *bare.Trial
		gone.Err = err
		s.best = &attempt{Trial: &gone, score: score{failed: true}}
	}
	stillNeeded := func(m misfit) bool {
		read, _ := bare.Read(s.ctx) // it has been made
		return len(facts(bare.Program, m.Path))+len(facts(read.Outputs, m.Path)) > 0 &&
			!slices.Contains(found, quoted(m.Path))
	}
	if err != nil || len(found)+len(aside) == 0 || slices.ContainsFunc(lost, stillNeeded) {
		return
	}
	for _, path := range found {
		aside = append(aside, Repair{Rule: fmt.Sprintf("{refresh: true, when: {missing: %s}}", path)})
	}
	aside[0].holds = func(s *search, a *attempt) bool {
		again, err := s.provided(a, wanted)
		return err == nil && slices.Equal(again, found)
	}
	// Where an input was lost, a diff that grows is the truth: the cloud has what the program no longer gives.
	lostInput := slices.ContainsFunc(lost, func(m misfit) bool { return m.isInput })
	a := s.with(aside...)
	if a.score.beats(s.best.score) || !a.score.failed && (lostInput || len(lost) > 0 && a.score == s.best.score) {
		s.best = a
	}
}

// provided lists, quoted, the paths for which the cloud has a value.
func (s *search) provided(a *attempt, paths []rule.Path) (found []string, err error) {
	read, err := a.Read(s.ctx)
	for _, path := range paths {
		if len(facts(read.Outputs, path)) > 0 && !slices.Contains(found, quoted(path)) {
			found = append(found, quoted(path))
		}
	}
	return found, err
}
