package repair

import (
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// read is the third step. It takes what state lacks, what no longer fits and what an upgrader erased. It also takes
// an input that differs and that the program has not changed, if the diff shrinks. Other drift stays.
func (s *search) read() {
	if s.Proposal.Cloud.Forbidden || s.undecided != nil || !s.needsRepair(s.best) {
		return
	}
	start := s.best
	if read, found := s.readAs(start); found {
		s.best = s.take(start, read)
		s.takeWhole(start, read)
	}
	if s.best.failed() && !s.noObject() {
		s.readWithMisfitsAside(start)
	}
}

func (s *search) readAs(a *attempt) (read migrate.State, found bool) {
	read, s.readErr = a.Read(s.ctx)
	s.readFrom, s.evidence = a, nil
	if errors.Is(s.readErr, migrator.ErrNoRead) { // like an echo, that shows nothing
		s.readErr = nil
		return read, false
	}
	if s.readErr == nil {
		s.evidence = s.compare(a, read.Outputs)
	}
	return read, s.readErr == nil
}

// readWithMisfitsAside leaves out what makes the provider fail. Such a value goes only if the read shows what became
// of it.
func (s *search) readWithMisfitsAside(start *attempt) {
	misfits := s.shape.misfits(start.Ruled)
	retyped := slices.DeleteFunc(slices.Clone(misfits), misfit.isGone)
	for _, aside := range slices.CompactFunc([][]misfit{retyped, misfits}, func(a, b []misfit) bool { return len(a) == len(b) }) {
		if len(aside) == 0 {
			continue
		}
		var drops []Repair
		for _, m := range aside {
			drops = append(drops, Repair{Rule: m.drop()})
		}
		from := s.try(start.with(drops...))
		read, found := s.readAs(from)
		if !found {
			continue
		}
		shown := haul{}
		for i, e := range s.evidence {
			shown.add(e.read)
			if slices.ContainsFunc(aside, func(m misfit) bool { return rule.Overlap(m.Path, e.path) }) {
				s.evidence[i].kind = refitted
			}
		}
		isUnexplained := func(m misfit) bool {
			return len(facts(read.Outputs, m.property())) == 0 && !shown.holds(m.Value, m.isInput)
		}
		if a := s.take(from, read); !a.failed() && !slices.ContainsFunc(aside, isUnexplained) {
			s.best = a
			return
		}
	}
}

// property is the path of the whole property that a misfit is, or is an element of.
func (m misfit) property() rule.Path {
	path := m.Path
	for path[len(path)-1] == rule.Wildcard {
		path = path[:len(path)-1]
	}
	return path
}

func (m misfit) drop() rule.Rule {
	return rule.Rule{Kind: rule.Drop, Path: m.property()}.If(m.condition())
}

// take returns the best that the evidence makes of an attempt, which may be that attempt.
func (s *search) take(from *attempt, read migrate.State) *attempt {
	lost := s.lost(from)
	// These are the truth even if the diff grows: the cloud has what the program no longer gives.
	isNeeded := func(e evidence) bool {
		succeeds := func(m misfit) bool {
			return m.isGone() && areSiblings(m.Path, e.path) && (m.isInput || value.Equal(m.Value, e.read))
		}
		return e.kind == refitted || e.kind == filled && !isZero(e.read) && slices.ContainsFunc(lost, succeeds)
	}
	needed := slices.DeleteFunc(slices.Clone(s.evidence), func(e evidence) bool { return !isNeeded(e) })
	optional := slices.DeleteFunc(slices.Clone(s.evidence), isNeeded)
	read.ID = s.idToTake(from, read)

	floor := from
	if len(needed) > 0 || read.ID != "" {
		if a := s.tryTaking(from, read, needed); !a.failed() {
			floor = a
		} else if !from.failed() {
			needed, read.ID = nil, ""
		}
	}
	if floor.failed() { // only a diff tells which inputs differ
		isFilled := func(e evidence) bool { return e.kind == filled }
		needed = append(needed, slices.DeleteFunc(slices.Clone(optional), not(isFilled))...)
		optional = slices.DeleteFunc(optional, isFilled)
		if floor = s.tryTaking(from, read, needed); floor.failed() {
			return from
		}
	}

	optional = slices.DeleteFunc(optional, func(e evidence) bool { return !s.mayTake(floor, e) })
	for len(optional) > 0 {
		a := s.tryTaking(from, read, slices.Concat(needed, optional))
		useful := slices.DeleteFunc(slices.Clone(optional), func(e evidence) bool { return !s.helps(e, a, floor) })
		if len(useful) == len(optional) {
			if a.isWorseThan(floor) {
				break
			}
			return a
		}
		optional = useful
	}
	return floor
}

func not[T any](test func(T) bool) func(T) bool { return func(v T) bool { return !test(v) } }

// mayTake picks the evidence that is worth a trial, given the diff without it.
func (s *search) mayTake(without *attempt, e evidence) bool {
	root := rule.Root(e.path)
	differs := without.weight(root) != weight{}
	replaces := without.replaces(root)
	switch {
	case e.kind == filled:
		return differs || s.isAged() && !value.IsBlank(e.read)
	case !s.isAged():
		return replaces && !without.isEdited(root)
	}
	// If the cloud has what the program gives, as when a read rewrites a reference, nothing is to be replaced.
	return replaces || differs && s.shape.takes(root) && !without.isEdited(root)
}

// helps reports whether to keep a value that an attempt has taken.
func (s *search) helps(e evidence, with, without *attempt) bool {
	if with.failed() {
		return false
	}
	root := rule.Root(e.path)
	change := with.weight(root).compare(without.weight(root))
	if e.kind == filled && s.isAged() && !value.IsBlank(e.read) {
		return change <= 0
	}
	return change < 0
}

// idToTake is empty unless the read has an ID that neither the engine nor the provider had for the object.
func (s *search) idToTake(from *attempt, read migrate.State) resource.ID {
	known := []resource.ID{
		from.Ruled.ID, from.plan().State.ID, resource.ID(bridgestate.IDOf(from.Type, from.Ruled.Outputs)),
	}
	if !s.isAged() || bridgestate.IsPlaceholder(string(read.ID)) || slices.Contains(known, read.ID) {
		return ""
	}
	return read.ID
}

func (s *search) tryTaking(from *attempt, read migrate.State, taken []evidence) *attempt {
	r := from.recipe
	r.take = &migrator.Take{Read: read}
	for _, e := range taken {
		r.take.Paths = append(r.take.Paths, e.path)
		if repair, matters := refreshRule(from, e); matters && !slices.ContainsFunc(r.repairs, repair.isLike) {
			r = r.with(repair)
		}
	}
	return s.try(r)
}

// refreshRule would take the same value. Any such rule also takes the outputs that state lacks, so those need none.
func refreshRule(from *attempt, e evidence) (repair Repair, matters bool) {
	path, stored := general(e.path), value.Get(from.Ruled.Outputs, e.path)
	refresh := rule.Rule{Kind: rule.Refresh}
	switch {
	case value.IsNull(stored):
		differs := from.weight(rule.Root(path)) != weight{}
		matters = differs || e.kind == refitted || len(facts(from.Program, path)) > 0
		return Repair{Rule: refresh.If(rule.Condition{Test: rule.Missing, Path: path})}, matters
	case value.TypeOf(stored) != value.TypeOf(e.read) && !value.IsNull(e.read):
		return Repair{Rule: refresh.If(rule.Condition{Test: rule.Is, Path: path, Type: value.TypeOf(stored)})}, true
	}
	return Repair{Rule: refresh.If(rule.Condition{Test: rule.Has, Path: path}), Unless: isCurrent}, true
}

const isCurrent = "the state is current"

func (r Repair) isLike(other Repair) bool { return ruletext.Flow(r.Rule) == ruletext.Flow(other.Rule) }

// takeWhole stores what a refresh would, where less leaves an error or a replacement, or keeps the upgraders from
// showing their work. It still keeps each value that the cloud does not give back.
func (s *search) takeWhole(from *attempt, read migrate.State) {
	best := s.best
	if !s.isAged() || !best.isHarmful() && (best.Unchanged() || !best.isBehind(best.plan().State.Outputs)) {
		return
	}
	stored, misfits := from.Ruled.Outputs, s.shape.misfits(from.Ruled)
	var withheld []rule.Path
	for _, e := range s.evidence {
		was := value.Get(stored, e.path)
		isStillMeant := !s.shape.takes(rule.Root(e.path)) || value.Equal(was, value.Get(from.Program, e.path))
		if value.IsBlank(e.read) && !value.IsBlank(was) && isStillMeant && !isAmong(rule.Root(e.path), misfits) {
			withheld = append(withheld, e.path)
		}
	}
	whole := migrate.State{ID: s.idToTake(from, read), Outputs: rule.Graft(read.Outputs, stored, withheld)}
	everything := rule.Rule{Kind: rule.Refresh}.If(rule.Condition{Test: rule.AtVersion, Version: from.StoredVersion()})
	r := from.with(Repair{Rule: everything, Unless: isCurrent})
	r.take = &migrator.Take{Read: whole, Whole: true}
	if a := s.try(r); a.mends(best) || !a.isHarmful() && a.isBetterThan(best) {
		s.best = a
	}
}
