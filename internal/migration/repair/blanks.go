package repair

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/ruleset/pschema"
	"github.com/stateshim/stateshim/internal/value"
)

var zeros = map[string]string{"string": `""`, "number": "0", "bool": "false", "list": "[]", "object": "{}"}

// notGiven leaves out the slots for which the program gives a value, or gave one before.
func (s *search) notGiven(slots []slot) []slot {
	given := s.givenKeys(s.best)
	return slices.DeleteFunc(slots, func(slot slot) bool {
		_, found := slices.BinarySearch(given, keysOf(slot.path))
		return found
	})
}

// swapBlanks makes a blank value absent, or an absent one blank. A diff may name only the block that holds them,
// and shrinks only when all are right, so they are tried together first.
func (s *search) swapBlanks() {
	for improved := true; improved; {
		named, within := s.differing(s.best)
		named, within = s.notGiven(named), s.notGiven(within)
		swaps := distinct(s.drops(named, isZero), s.fills(named))
		candidates := [][]Repair{
			swaps, distinct(swaps, s.drops(within, value.IsBlank)), distinct(swaps, s.drops(within, isZero)),
		}
		const mostSingles = 8
		if singles := distinct(swaps, s.drops(within, isZero)); len(singles) > 1 {
			candidates = slices.AppendSeq(candidates, slices.Chunk(singles[:min(len(singles), mostSingles)], 1))
		}
		candidates = slices.CompactFunc(candidates, func(a, b []Repair) bool { return slices.Equal(rulesOf(a), rulesOf(b)) })
		improved = slices.ContainsFunc(candidates, func(more []Repair) bool { return s.keepIfBetter(more...) })
	}
}

func (s *search) drops(slots []slot, matches func(resource.PropertyValue) bool) (repairs []Repair) {
	for _, slot := range slots {
		if v, _ := value.Unwrap(slot.value); !v.IsNull() && matches(v) {
			repairs = append(repairs, Repair{
				Rule: fmt.Sprintf("{drop: %s, when: {equals: {%[1]s: %s}}, only: outputs}",
					quoted(slot.path), zeros[value.TypeOf(v)]),
				Unless: "the program gives that value",
			})
		}
	}
	return repairs
}

func (s *search) fills(slots []slot) (repairs []Repair) {
	for _, slot := range slots {
		_, _, isBlock := pschema.Referenced(s.spec, slot.property.TypeSpec) // an empty block is not nothing
		zero := zeros[pschema.TypeOf(s.spec, slot.property.TypeSpec)]
		if zero != "" && !isBlock && value.IsNull(slot.value) {
			repairs = append(repairs, Repair{Rule: fmt.Sprintf("{default: {path: %s, value: %s}}", quoted(slot.path), zero)})
		}
	}
	return repairs
}

// assumeDefaults gives a new attribute the value that the provider would give a new resource. That value is made
// with another random seed than the trial's, so a generated name does not shrink the diff.
func (s *search) assumeDefaults() {
	named, _ := s.differing(s.best)
	named = slices.DeleteFunc(s.notGiven(named), func(slot slot) bool { return !value.IsNull(slot.value) })
	if len(named) == 0 {
		return
	}
	fresh := s.best.AsNew(s.ctx)
	var repairs []Repair
	for _, slot := range named {
		v := value.Get(fresh, firstOf(slot.path))
		text, err := json.Marshal(value.ToJSON(v))
		if err != nil || value.TypeOf(v) == "" || v.ContainsSecrets() || v.ContainsUnknowns() || slot.property.Secret ||
			v.IsString() && strings.HasPrefix(v.StringValue(), s.best.URN.Name()) {
			continue
		}
		r := Repair{Rule: fmt.Sprintf("{default: {path: %s, value: %s}}", quoted(slot.path), text), Assumed: true}
		if v.IsString() && slot.property.Default != v.V {
			r.Unless = "the default comes from the provider's config"
		}
		r.holds = func(s *search, a *attempt) bool {
			read, _ := a.Read(s.ctx) // with no read, nothing speaks against it
			return len(facts(read.Outputs, slot.path)) == 0
		}
		if r.holds(s, s.best) {
			repairs = append(repairs, r)
		}
	}
	if repairs = distinct(repairs); !s.keepIfBetter(repairs...) && len(repairs) > 1 {
		for _, r := range repairs {
			s.keepIfBetter(r)
		}
	}
}

// firstOf is the place of a path in the first element of each list.
func firstOf(path resource.PropertyPath) resource.PropertyPath {
	path = slices.Clone(path)
	for i, step := range path {
		if step == "*" {
			path[i] = 0
		}
	}
	return path
}
