package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// byChangedID finds a change that only another resource's new ID causes. The ID may be held in any form, so this
// compares what the program gives with the old IDs and with the new.
func (j *judge) byChangedID(s *subject) plan.Cause {
	if _, isSeen := j.Preview.Inputs[s.urn]; !isSeen && s.Outcome == nil && s.NewState.URN != "" {
		return j.unseenID(s)
	}
	if j.Before == nil || !s.isTroubled() {
		return nil
	}
	olds := s.oldInputs()
	before, ranThatFar := j.Before.Inputs[s.urn]
	if !ranThatFar {
		before = olds
	}
	var cause plan.Cause
	eachDifference(before, j.afterOrPreview(s), func(path rule.Path, from, to resource.PropertyValue) {
		isEdited, hasFollowed := !holds(olds, from), hasAt(olds, path, to)
		if cause != nil || isEdited || hasFollowed || !s.differsIn(rule.Root(path)) || j.shifts.isWithoutIDs(from, to) {
			return
		}
		if id, found := j.idBehind(s, rule.Root(path), from); found {
			follows := plan.FollowsID{Op: s.Op, Place: value.Pattern(path), ID: id}
			if s.failed() {
				follows.Failure = s.Failure
			}
			cause = follows
		}
	})
	return cause
}

func (j *judge) afterOrPreview(s *subject) resource.PropertyMap {
	if inputs, ranThatFar := j.after().Inputs[s.urn]; ranThatFar {
		return inputs
	}
	return j.Preview.Inputs[s.urn]
}

// oldInputs is what the provider has compared. Without its word, they may have their secrets masked.
func (s *subject) oldInputs() resource.PropertyMap {
	switch {
	case s.failed():
		return s.Ruled.Inputs
	case s.Outcome != nil:
		return s.Migrated.Inputs
	case s.isProvider():
		return s.stored.Values.Inputs
	}
	return resource.NewPropertyMapFromMap(s.OldState.Inputs)
}

func (s *subject) differsIn(key resource.PropertyKey) bool {
	named := slices.Concat(s.DiffReasons, s.ReplaceReasons)
	if s.Outcome != nil {
		named = value.Roots(slices.Concat(s.Differing, s.Replacing))
	}
	return len(named) == 0 || slices.Contains(named, key)
}

// hasAt reports whether inputs have a value at a path, in any element of its lists.
func hasAt(inputs resource.PropertyMap, path rule.Path, v resource.PropertyValue) bool {
	places := value.Places(inputs, func(text string) bool { return v.V == text })
	return value.Equal(value.Get(inputs, path), v) || len(places[value.Pattern(path)]) > 0
}

// holds reports whether inputs have a value anywhere, since an upgrade may have moved it.
func holds(inputs resource.PropertyMap, v resource.PropertyValue) (found bool) {
	value.Map(resource.NewProperty(inputs), func(_ resource.PropertyPath, held resource.PropertyValue) resource.PropertyValue {
		found = found || value.Equal(held, v)
		return held
	})
	return found
}

// idBehind finds the changed ID that an input comes from: one that is in its text, or else the nearest.
func (j *judge) idBehind(s *subject, input resource.PropertyKey, old resource.PropertyValue) (plan.IDChange, bool) {
	text, _ := old.V.(string)
	sources := j.ancestors(slices.Concat(s.NewState.PropertyDependencies[input], s.NewState.Dependencies))
	moved := slices.DeleteFunc(slices.Clone(sources), func(source *subject) bool { return !source.changesID() })
	for _, other := range j.stacksAmong(sources) {
		if len(moved) == 0 && slices.ContainsFunc(other.Shifts, func(shift plan.Shift) bool { return shift.ByID }) {
			return plan.IDChange{Stack: other.Name}, true
		}
	}
	if moved = append(moved, j.shifts.movedIDs[text]...); len(moved) == 0 {
		return plan.IDChange{}, false
	}
	isInText := func(source *subject) bool { return strings.Contains(text, string(source.Stored.ID)) }
	of := moved[max(slices.IndexFunc(moved, isInText), 0)]
	return plan.IDChange{Of: of.urn, From: string(of.Stored.ID), To: string(of.Planned.ID), StillIn: of.IDStillIn}, true
}

// stacksAmong lists the other stacks that some resources are references to. If they are none, it lists all: a program
// can take an output as a plain value, which leaves no dependency.
func (j *judge) stacksAmong(sources []*subject) []observed.OtherStack {
	found := slices.DeleteFunc(slices.Clone(j.Others), func(other observed.OtherStack) bool {
		return !slices.ContainsFunc(sources, func(s *subject) bool {
			id := string(cmp.Or(s.NewState.ID, s.stored.ID))
			return s.urn.Type() == observed.StackReferenceType && observed.RefersTo(id, s.urn.Project(), other.Name)
		})
	})
	if len(found) == 0 {
		return j.Others
	}
	return found
}

// blamedStacks lists the other stacks whose new outputs change the inputs of a blocked resource, or may have made the
// program fail.
func (j *judge) blamedStacks() (names []string) {
	var blamed []observed.OtherStack
	if j.Preview.Failed {
		blamed = j.Others
	}
	for _, s := range j.subjects {
		if s.part.Verdict != plan.Blocked || j.Before == nil || len(j.Others) == 0 {
			continue
		}
		if len(value.ChangedKeys(j.Before.Inputs[s.urn], j.afterOrPreview(s))) > 0 {
			blamed = slices.Concat(blamed, j.stacksAmong(j.ancestors(s.NewState.Dependencies)))
		}
	}
	for _, other := range blamed {
		names = append(names, other.Name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// unseenID matches a resource that holds a changed ID, and whose registration does not pass through stateshim. It is
// still given the old ID in a preview.
func (j *judge) unseenID(s *subject) plan.Cause {
	if len(j.shifts.movedIDs) == 0 {
		return nil
	}
	for _, leaf := range value.Strings(s.oldInputs(), func(text string) bool { return text != "" }) {
		for _, source := range slices.Concat(j.shifts.movedIDs[leaf.Text], j.ancestors(s.NewState.Dependencies)) {
			if source.changesID() && strings.Contains(leaf.Text, string(source.Stored.ID)) {
				return plan.HoldsUnseenID{Place: value.Pattern(leaf.Path), Of: source.urn}
			}
		}
	}
	return nil
}
