package repair

import (
	"slices"

	"github.com/stateshim/stateshim/internal/rule"
)

// An Orphan is a stored input that left the schema. Its value is now at To, where the program gives nothing and the
// provider would change it. A new SDK drops an old name in silence, so nobody may have meant that.
type Orphan struct{ From, To rule.Path }

func (s *search) orphans() (all []Orphan) {
	a := s.best
	if a.Unchanged() || !s.isAged() {
		return nil
	}
	given := withoutDefaults(a.Stored.Inputs)
	for _, m := range s.shape.misfits(a.Stored) {
		if !m.isGone() || len(facts(given, m.Path)) == 0 || len(facts(a.Program, m.Path)) > 0 || isDroppedByRule(a, m.Path) {
			continue
		}
		if to, found := s.abandonedPlaceOf(a, m); found {
			all = append(all, Orphan{m.Path, to})
		}
	}
	return slices.CompactFunc(all, func(x, y Orphan) bool { return slices.Equal(x.From, y.From) })
}

func isDroppedByRule(a *attempt, path rule.Path) bool {
	return len(facts(a.Declared.Inputs, path)) == 0 && len(facts(a.Ruled.Inputs, a.NewPath(path))) == 0
}

// abandonedPlaceOf finds a new input that holds a stored value, that the program does not give, and that changes.
func (s *search) abandonedPlaceOf(a *attempt, m misfit) (rule.Path, bool) {
	for _, slot := range s.shape.slots(a.Migrated.Outputs) {
		isNew := len(facts(a.Stored.Outputs, slot.path)) == 0
		if !isNew || len(facts(a.Program, slot.path)) > 0 || !a.changes(slot.path) || !s.shape.takes(rule.Root(slot.path)) {
			continue
		}
		held := haul{}
		held.add(slot.value)
		if held.holds(m.Value, true) {
			return slot.path, true
		}
	}
	return nil, false
}

// changes reports whether the diff names a path, or a whole property that holds it and that the program leaves out.
func (a *attempt) changes(path rule.Path) bool {
	root := rule.Root(path)
	return names(a.Diff.Differing, path) || a.weight(root) != weight{} && len(facts(a.Program, rule.Path{string(root)})) == 0
}
