package repair

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/heir"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// oldShape is the type in the schema that wrote the state.
func (s *search) oldShape() shape { return shapeOf(s.Old().Schema, s.stored.Type) }

// lacks reports whether state does not even know of a property. One that was not set is no such property.
func (s *search) lacks(outputs resource.PropertyMap, path rule.Path) bool {
	parent, _ := value.Unwrap(value.Get(outputs, path[:len(path)-1]))
	if _, present := path[len(path)-1:].Get(parent); present {
		return false
	}
	if len(path) == 1 && bridgestate.DeltaHas(outputs, rule.Root(path)) {
		return false
	}
	// State may be older than the plugin that it names, but then it has no delta either.
	return !s.oldShape().has(path) || !outputs.HasValue(bridgestate.DeltaKey)
}

// A haul is the scalars in some values, as text. It says whether a value that left one place has come to another.
type haul map[string]bool

func (h haul) add(v resource.PropertyValue) {
	eachLeaf(nil, v, func(_ string, leaf resource.PropertyValue) { h[fmt.Sprint(leaf.V)] = true })
}

// holds reports whether all of v has come along. A zero counts only if it was given.
func (h haul) holds(v resource.PropertyValue, wasGiven bool) bool {
	missing := false
	eachLeaf(nil, v, func(_ string, leaf resource.PropertyValue) {
		counts := !isZero(leaf) || wasGiven && !value.IsBlank(leaf)
		missing = missing || counts && !h[fmt.Sprint(leaf.V)]
	})
	return !missing
}

// carried is what an attempt has put in new places that fit.
func (s *search) carried(a *attempt) haul {
	before, after, h := a.Ruled.Outputs, a.plan().Upgraded, haul{}
	remaining := s.shape.misfits(migrate.State{Outputs: after})
	for _, key := range value.ChangedKeys(before, after) {
		if !isAmong(key, remaining) {
			h.add(after[key])
		}
	}
	return h
}

func isAmong(key resource.PropertyKey, misfits []misfit) bool {
	return slices.ContainsFunc(misfits, func(m misfit) bool { return rule.Root(m.Path) == key })
}

// unplaced lists the misfits whose values an attempt does not carry over to a place that fits.
func (s *search) unplaced(a *attempt) []misfit {
	all := s.shape.misfits(a.Ruled)
	if len(all) == 0 || a.failed() {
		return all
	}
	after, carried := a.plan().Upgraded, s.carried(a)
	remaining := s.shape.misfits(migrate.State{Outputs: after})
	return slices.DeleteFunc(all, func(m misfit) bool {
		isConverted := !m.isGone() && !isAmong(rule.Root(m.Path), remaining) && len(facts(after, m.Path)) > 0
		if isConverted && !carried[roundedText(m.Value)] {
			return true
		}
		return m.only == rule.Inputs || carried.holds(m.Value, m.isInput) || s.hasSuccessor(a, m)
	})
}

// hasSuccessor reports whether a read has filled a new place beside a stored input with what the program now gives.
func (s *search) hasSuccessor(a *attempt, m misfit) bool {
	return m.isInput && a.take != nil && slices.ContainsFunc(s.evidence, func(e evidence) bool {
		gives := value.Get(a.Program, e.path)
		return e.kind == filled && areSiblings(e.path, m.Path) && !value.IsNull(gives) && value.Equal(gives, e.read)
	})
}

// lost is [search.unplaced], but for what the upgraders have dropped on purpose. They have if they saw all of the
// state, and no empty property has a related name.
func (s *search) lost(a *attempt) []misfit {
	unplaced := s.unplaced(a)
	if len(unplaced) == 0 || a.failed() {
		return unplaced
	}
	before, after := a.Ruled.Outputs, a.plan().Upgraded
	sawAll := before.HasValue(bridgestate.DeltaKey) || a.described || s.upgradersSawAll
	if !sawAll || !a.isBehind(before) || len(value.ChangedKeys(before, after)) == 0 {
		return unplaced
	}
	return slices.DeleteFunc(unplaced, func(m misfit) bool {
		if !m.isGone() || len(facts(after, m.Path)) > 0 {
			return false
		}
		parent, name := m.Path[:len(m.Path)-1], lastName(m.Path)
		return !slices.ContainsFunc(heir.Guesses(s.shape.spec, name, m.Siblings), func(g heir.Guess) bool {
			return len(facts(after, slices.Concat(parent, g.To))) == 0
		})
	})
}

// roundedText is what a plain conversion makes of a number whose last digits state has lost. For any other
// value it is a text that no state has.
func roundedText(v resource.PropertyValue) string {
	const firstInexact = 1 << 53
	if v.IsNumber() && math.Abs(v.NumberValue()) >= firstInexact {
		return strconv.FormatFloat(v.NumberValue(), 'f', -1, 64)
	}
	return "\x00"
}

// erased lists the stored outputs that still have a place, and that the upgraders empty without moving them.
func (s *search) erased(a *attempt) []resource.PropertyKey {
	before, after := a.Ruled.Outputs, a.plan().Upgraded
	if a.failed() || value.Identical(before, after) {
		return nil
	}
	emptied := slices.DeleteFunc(before.StableKeys(), func(key resource.PropertyKey) bool {
		_, hasPlace := s.shape.resource.Properties[string(key)]
		return !hasPlace || isZero(before[key]) || !value.IsBlank(after[key])
	})
	if len(emptied) == 0 {
		return nil
	}
	carried := s.carried(a)
	return slices.DeleteFunc(emptied, func(key resource.PropertyKey) bool { return carried.holds(before[key], false) })
}

// settleMisfits returns the planned outputs with each lost value where it was, though not for the provider to see. A
// value that has come to a new place leaves its old one.
func (s *search) settleMisfits(a *attempt) resource.PropertyMap {
	planned, unplaced := a.plan().State.Outputs, s.unplaced(a)
	var placed, lost []rule.Path
	for _, m := range s.shape.misfits(migrate.State{Outputs: planned}) {
		isUnplaced := slices.ContainsFunc(unplaced, func(other misfit) bool { return slices.Equal(other.Path, m.Path) })
		if a.take != nil && m.isGone() && !isZero(m.Value) && !isUnplaced {
			placed = append(placed, m.Path)
		}
	}
	for _, m := range s.lost(a) {
		if m.isGone() && len(facts(planned, m.Path)) == 0 {
			lost = append(lost, m.Path)
		}
	}
	return rule.GraftAside(rule.Graft(planned, nil, placed), a.Ruled.Outputs, lost)
}
