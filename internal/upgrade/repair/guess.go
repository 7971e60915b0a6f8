package repair

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/heir"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
)

// guess is the fourth step. A diff alone justifies no guess, and none silences an update in place.
func (s *search) guess() {
	couldNotRead := s.readErr != nil && !s.readFrom.failed()
	if !s.isAged() || s.best.Rejected || s.undecided != nil || s.noObject() || couldNotRead {
		return
	}
	s.guessMoves()
	s.guessValues()
}

// guessMoves gives lost values the places with related names. An error that stays may have a second cause.
func (s *search) guessMoves() {
	if len(s.lost(s.best)) == 0 && !s.best.isHarmful() {
		return
	}
	if moves := s.findMoves(true); len(moves) > 0 {
		if a := s.try(s.best.with(moves...)); !a.isWorseThan(s.best) {
			s.best = a
		}
	}
}

// guessValues makes state as blank or as full as the provider makes a new resource, where that avoids a replacement.
func (s *search) guessValues() {
	start := s.best
	paths, isGood := start.Diff.Replacing, func(a *attempt) bool { return a.isLessHarmfulThan(start) && !a.isWorseThan(start) }
	if s.Advisory {
		paths, isGood = start.Diff.Differing, func(a *attempt) bool { return a.isBetterThan(start) }
	}
	if start.failed() || len(paths) == 0 {
		return
	}
	var named, others []Repair
	for _, slot := range s.unspokenSlots(value.Roots(paths)) {
		repair, exists := s.guessFor(slot)
		switch {
		case !exists || slices.ContainsFunc(slices.Concat(named, others), repair.isLike):
		case names(paths, slot.path):
			named = append(named, repair)
		default:
			others = append(others, repair)
		}
	}
	// A diff may name only the block that holds them, and shrinks only when all are right.
	tries := [][]Repair{slices.Concat(named, others)}
	if len(others) > 0 {
		tries = append(tries, named)
	}
	for _, repairs := range tries {
		if a := s.smallest(start.recipe, repairs, isGood); a != nil {
			s.best = a
			return
		}
	}
}

// names reports whether a diff has a path itself, and not only the block that it is in.
func names(diff []string, path rule.Path) bool {
	return slices.ContainsFunc(diff, func(text string) bool {
		named, err := resource.ParsePropertyPath(text)
		return err == nil && keysOf(named) == keysOf(path)
	})
}

// unspokenSlots lists the slots in some properties for which the program gives nothing, and gave nothing.
func (s *search) unspokenSlots(roots []resource.PropertyKey) []slot {
	given := givenKeys(s.best.Program, s.best.Ruled.Inputs)
	return slices.DeleteFunc(s.shape.slots(s.best.outputs()), func(slot slot) bool {
		return !slices.Contains(roots, rule.Root(slot.path)) || given[keysOf(slot.path)]
	})
}

func (s *search) guessFor(slot slot) (repair Repair, exists bool) {
	if _, wasRead := s.evidenceAt(slot.path); wasRead {
		return repair, false
	}
	stored, _ := value.Unwrap(slot.value)
	fresh := value.Get(s.fresh(), firstOf(slot.path))
	if !stored.IsNull() {
		drop := rule.Rule{Kind: rule.Drop, Path: slot.path}.If(rule.Condition{Test: rule.Equals, Path: slot.path, Value: stored})
		return Repair{Rule: drop.On(rule.Outputs), Assumed: true, Unless: "the program gives that value"},
			isZero(stored) && value.IsNull(fresh)
	}

	isNew := s.lacks(s.best.outputs(), firstOf(slot.path))
	if value.IsNull(fresh) && names(s.best.Diff.Differing, slot.path) {
		fresh = s.zeroOf(slot)
	}
	switch {
	case !s.isConstant(fresh, slot), !isZero(fresh) && !isNew, isNew && s.mayHavePredecessor(slot):
		return repair, false
	case fresh.IsString() && !isZero(fresh) && slot.property.Default != fresh.V:
		repair.Unless = "the default comes from the provider's config"
	}
	repair.Rule, repair.Assumed = rule.Defaulting(slot.path, fresh), true
	return repair, true
}

// isConstant is false for what the provider makes up for each resource, and for what no report may show.
func (s *search) isConstant(v resource.PropertyValue, slot slot) bool {
	isAutoName := v.IsString() && strings.HasPrefix(v.StringValue(), s.best.URN.Name())
	isSecret := v.ContainsSecrets() || slot.property.Secret || s.IsSecret != nil && s.IsSecret(v)
	return value.TypeOf(v) != "" && !v.ContainsUnknowns() && !isSecret && !isAutoName
}

// zeroOf is null for a block, since an empty one is not nothing.
func (s *search) zeroOf(slot slot) resource.PropertyValue {
	if _, _, isBlock := pschema.Referenced(s.shape.spec, slot.property.TypeSpec); isBlock {
		return resource.NewNullProperty()
	}
	return map[string]resource.PropertyValue{
		"string": resource.NewProperty(""), "number": resource.NewProperty(0.0), "bool": resource.NewProperty(false),
		"list": resource.NewProperty([]resource.PropertyValue{}), "object": resource.NewProperty(resource.PropertyMap{}),
	}[pschema.TypeOf(s.shape.spec, slot.property.TypeSpec)]
}

// mayHavePredecessor reports whether a stored value with no place could be what a new attribute was called. Here
// false and 0 count too.
func (s *search) mayHavePredecessor(slot slot) bool {
	want := pschema.TypeOf(s.shape.spec, slot.property.TypeSpec)
	carried := s.carried(s.best)
	return slices.ContainsFunc(s.shape.misfits(s.best.Ruled), func(m misfit) bool {
		isRelated := heir.Compare(lastName(m.Path), lastName(slot.path)) > heir.Unrelated
		hasPlace := !isZero(m.Value) && carried.holds(m.Value, true)
		return m.isGone() && !hasPlace && (isRelated || value.TypeOf(m.Value) == want)
	})
}

// caused lists what the upgrade changes in place, for the report to give the ways out.
func (s *search) caused() (all []Difference) {
	a := s.best
	if a.Unchanged() || len(a.Diff.Replacing) > 0 || !s.isAged() {
		return nil
	}
	for _, slot := range s.unspokenSlots(a.roots()) {
		isListed := slices.ContainsFunc(all, func(d Difference) bool { return rule.Overlap(d.Path, slot.path) })
		if isListed || !names(a.Diff.Differing, slot.path) || !s.shape.takes(rule.Root(slot.path)) {
			continue
		}
		d := Difference{Path: slot.path, Present: slot.value, Wanted: value.Get(s.fresh(), firstOf(slot.path))}
		if e, wasRead := s.evidenceAt(slot.path); wasRead && len(e.path) == len(slot.path) {
			d.Present = e.read
		}
		if d.Wanted.ContainsUnknowns() || value.Equal(d.Present, d.Wanted) {
			continue // it only follows from another change
		}
		if !s.isConstant(d.Present, slot) {
			d.Present = resource.NewNullProperty()
		}
		if !s.isConstant(d.Wanted, slot) || !value.IsNull(slot.value) {
			d.Wanted = resource.NewNullProperty()
		}
		all = append(all, d)
	}
	return all
}
