package judge

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/tidwall/gjson"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// componentDiffers reports whether the preview gives a component, or the stack, another value for a stored key.
func (sc *scene) componentDiffers(s *subject) bool {
	differs := func(stored, given resource.PropertyMap) bool {
		return slices.ContainsFunc(stored.StableKeys(), func(key resource.PropertyKey) bool {
			return given.HasValue(key) && !value.Equal(stored[key], given[key])
		})
	}
	return s.isComponent() &&
		(differs(s.stored.Values.Inputs, sc.Preview.Inputs[s.urn]) || differs(s.stored.Values.Outputs, sc.Preview.Outputs[s.urn]))
}

// componentChanges has the leaves of a component or the stack that change because of the migration, and only so.
func (j *judge) componentChanges(s *subject) (changes []plan.Change) {
	if !s.isComponent() || j.Before == nil {
		return nil
	}
	add := func(field plan.Field, stored, before, after resource.PropertyMap) {
		for _, key := range stored.StableKeys() {
			if to := j.shifted(stored[key], before[key], after[key]); !value.Equal(to, stored[key]) {
				changes = append(changes, plan.Change{Field: field, Key: key, From: stored[key], To: to, Source: plan.Consequence})
			}
		}
	}
	add(plan.Inputs, s.stored.Values.Inputs, j.Before.Inputs[s.urn], j.after().Inputs[s.urn])
	add(plan.Outputs, s.stored.Values.Outputs, j.Before.Outputs[s.urn], j.after().Outputs[s.urn])
	if s.urn.QualifiedType() == resource.RootStackType {
		for _, c := range changes {
			j.noteShifts(c)
		}
	}
	return changes
}

func (j *judge) noteShifts(c plan.Change) {
	anyByID := slices.ContainsFunc(j.shifts.all, func(shift plan.Shift) bool { return shift.ByID })
	eachDifference(resource.PropertyMap{c.Key: c.From}, resource.PropertyMap{c.Key: c.To},
		func(_ rule.Path, from, to resource.PropertyValue) {
			j.plan.Shifts = append(j.plan.Shifts, plan.Shift{From: from, To: to, ByID: anyByID && !j.shifts.isWithoutIDs(from, to)})
		})
}

// shifted takes a leaf from after if the program gave the stored one before. Any other leaf has an edit in it, or is
// not known in a preview, and stays for `pulumi up`.
func (j *judge) shifted(stored, before, after resource.PropertyValue) resource.PropertyValue {
	old, wasSecret := value.Unwrap(stored)
	was, _ := value.Unwrap(before)
	now, isSecret := value.Unwrap(after)
	result := old
	switch {
	case old.IsObject() && now.IsObject():
		fields := old.ObjectValue().Copy()
		earlier, _ := was.V.(resource.PropertyMap)
		for key, field := range fields {
			fields[key] = j.shifted(field, earlier[key], now.ObjectValue()[key])
		}
		result = resource.NewProperty(fields)
	case isListLike(old, was) && isListLike(old, now):
		items := slices.Clone(old.ArrayValue())
		for i, item := range items {
			items[i] = j.shifted(item, was.ArrayValue()[i], now.ArrayValue()[i])
		}
		result = resource.NewProperty(items)
	case now.IsNull() || now.ContainsUnknowns() || isAsStored(old, now):
	case isAsStored(old, was) || j.shifts.isReshaped(old, now):
		result = now
	}
	if value.Equal(result, old) {
		return stored
	}
	if wasSecret || isSecret || old.ContainsSecrets() && !result.ContainsSecrets() {
		return resource.MakeSecret(result)
	}
	return result
}

func isListLike(a, b resource.PropertyValue) bool {
	return a.IsArray() && b.IsArray() && len(a.ArrayValue()) == len(b.ArrayValue())
}

// isAsStored also compares a reference to a resource, which an export holds as text.
func isAsStored(stored, given resource.PropertyValue) bool {
	text, isSpecial := stored.V.(value.Verbatim)
	if !isSpecial || !given.IsResourceReference() {
		return value.Equal(stored, given)
	}
	id, _ := given.ResourceReferenceValue().IDString()
	return gjson.Get(string(text), "id").Str == id
}
