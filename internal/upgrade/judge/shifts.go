package judge

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// shifts is all that a program can see change because of the migration.
type shifts struct {
	all []plan.Shift
	// movedIDs has the resources whose ID changes, by their old one.
	movedIDs map[string][]*subject
	// reshaped has the values that get another type or shape, by the text of the old one.
	reshaped map[string][]resource.PropertyValue
}

func (sc *scene) findShifts() shifts {
	found := shifts{movedIDs: map[string][]*subject{}, reshaped: map[string][]resource.PropertyValue{}}
	for _, other := range sc.Others {
		found.all = append(found.all, other.Shifts...)
	}
	for _, s := range sc.subjects {
		if !s.migrates() {
			continue
		}
		old, id := string(s.Stored.ID), string(s.Planned.ID)
		if s.changesID() {
			found.movedIDs[old] = append(found.movedIDs[old], s)
			found.all = append(found.all, plan.Shift{From: resource.NewProperty(old), To: resource.NewProperty(id), ByID: true})
		}
		eachDifference(s.Stored.Outputs, s.Planned.Outputs, func(path rule.Path, from, to resource.PropertyValue) {
			if from.IsNull() {
				return
			}
			holdsID := s.changesID() && to.IsString() && strings.Contains(to.StringValue(), id)
			found.all = append(found.all, plan.Shift{From: from, To: to, ByID: holdsID || slices.Contains(s.Followed, rule.Root(path))})
			if value.TypeOf(from) != value.TypeOf(to) || from.IsArray() {
				found.reshaped[textOf(from)] = append(found.reshaped[textOf(from)], to)
			}
		})
	}
	return found
}

// eachDifference visits the leaves of b that a has otherwise, without their secret marks and in a fixed order.
func eachDifference(a, b resource.PropertyMap, visit func(path rule.Path, from, to resource.PropertyValue)) {
	visits := map[string]func(){}
	value.Pairs(resource.NewProperty(a), resource.NewProperty(b),
		func(path resource.PropertyPath, from, to resource.PropertyValue) resource.PropertyValue {
			if !value.Equal(from, to) {
				visits[value.PathString(path)] = func() { visit(path, from, to) }
			}
			return to
		})
	for _, path := range slices.Sorted(maps.Keys(visits)) {
		visits[path]()
	}
}

// textOf is the same for equal values, whatever their secret marks.
func textOf(v resource.PropertyValue) string {
	return value.Plain(resource.PropertyMap{"": v})[""].String()
}

// isReshaped reports whether migrating gives some output that was from the type or the shape of to.
func (sh shifts) isReshaped(from, to resource.PropertyValue) bool {
	return slices.ContainsFunc(sh.reshaped[textOf(from)], func(v resource.PropertyValue) bool { return value.Equal(v, to) })
}

// isWithoutIDs reports whether the shifts that no ID causes make one value of another.
func (sh shifts) isWithoutIDs(from, to resource.PropertyValue) bool {
	text, isText := from.V.(string)
	for _, shift := range sh.all {
		switch {
		case shift.ByID:
		case value.Equal(shift.From, from) && value.Equal(shift.To, to):
			return true
		case isText && shift.From.IsString() && shift.To.IsString() && shift.From.StringValue() != "":
			text = strings.ReplaceAll(text, shift.From.StringValue(), shift.To.StringValue())
		}
	}
	return isText && to.V == text
}
