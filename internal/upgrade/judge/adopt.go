package judge

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

// isAdopting matches a create for which the move file has an entry.
func (j *judge) isAdopting(s *subject) bool {
	object := j.Preview.Objects[s.urn]
	return s.Op == apitype.OpCreate && object != nil && object.IsDeclared
}

// judgeObject gives its verdict to a create whose object was looked up. It reports false for any other resource.
func (j *judge) judgeObject(s *subject) bool {
	object := j.Preview.Objects[s.urn]
	switch {
	case s.Op != apitype.OpCreate:
		return false
	case object == nil && j.missesAdoption(s):
		j.block(s, plan.UnknownConfig{Provider: observed.ProviderOf(s.NewState)})
	case object == nil:
		return false
	case object.IsDeclared:
		if cause := j.obstacleToAdopting(s, object); cause != nil {
			j.block(s, cause)
		} else {
			j.adopt(s, object)
		}
	case j.managerOf(s, object) != "":
		return false
	default:
		j.block(s, plan.Exists{ID: object.ImportID, Entries: moves.Set{Adoptions: []moves.Adoption{object.Entry}}})
	}
	return true
}

// missesAdoption matches a create with an entry in the move file, of which the engine has told no provider.
func (j *judge) missesAdoption(s *subject) bool {
	_, hasEntry := j.Moves.AdoptionOf(s.urn)
	return hasEntry && s.NewState.Custom && !s.isProvider() && !j.Allowed.Has(s.urn)
}

// obstacleToAdopting is nil if there is none.
func (j *judge) obstacleToAdopting(s *subject, object *observed.Object) plan.Cause {
	cause := plan.NotAdopted{Entry: object.Entry.Where, ID: object.ImportID, Unusable: object.Unusable, Failure: object.Failure}
	if object.State.ID == "" {
		return cause
	}
	cause.ManagedBy = j.managerOf(s, object)
	cause.Replacing = value.Roots(s.withoutIgnored(object.Replacing))
	if !j.hasEntry(s.NewState.Parent) {
		cause.Needs = s.NewState.Parent
	} else if !slices.ContainsFunc(s.part.Changes, func(c plan.Change) bool { return c.Field == plan.Provider }) {
		cause.Needs = observed.ProviderOf(s.NewState)
	}
	if cause.ManagedBy == "" && cause.Needs == "" && len(cause.Replacing) == 0 {
		return nil
	}
	return cause
}

func (s *subject) withoutIgnored(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(text string) bool {
		path, _ := resource.ParsePropertyPath(text) // one that is malformed is not ignored
		return slices.ContainsFunc(s.NewState.IgnoreChanges, func(text string) bool {
			ignored, err := resource.ParsePropertyPath(text)
			return err == nil && len(path) > 0 && ignored.Contains(path)
		})
	})
}

// hasEntry reports whether one of the program's resources is in state once the plan is stored, as far as it is judged.
func (j *judge) hasEntry(urn resource.URN) bool {
	s := j.byURN[urn]
	return urn == "" || s != nil && (s.stored.URN != "" || s.part.GetsEntry())
}

// managerOf finds another resource that has the object: a stored one that stays in state, or one that is adopted too.
func (j *judge) managerOf(s *subject, object *observed.Object) resource.URN {
	ids := []resource.ID{object.State.ID, resource.ID(object.ImportID)}
	isSame := func(token tokens.Type, id resource.ID) bool {
		return slices.Contains(ids, id) && slices.Contains(object.Types, token)
	}
	for _, r := range j.Stored {
		mayHave := isSame(r.Type, r.ID) ||
			slices.Contains(object.Types, r.Type) && isPartOf(r.ID, object.State.ID) && !j.isMigrated(r)
		if mayHave && !r.External && (r.Delete || !j.forgets(r.URN)) {
			return r.URN
		}
	}
	for _, other := range j.subjects {
		switch {
		case other == s:
		case other.stored.URN != "" && other.Outcome != nil && (isSame(other.urn.Type(), other.Planned.ID) ||
			isSame(other.urn.Type(), other.Stored.ID)):
			return other.urn
		case j.isAdopting(other) && isSame(other.urn.Type(), j.Preview.Objects[other.urn].State.ID):
			return other.urn
		}
	}
	return ""
}

// isMigrated reports whether the plan knows the ID that the new version has for a stored resource. It does not for one
// that is deleted or allowed.
func (j *judge) isMigrated(r observed.Entry) bool {
	return !r.Delete && slices.ContainsFunc(j.subjects, func(s *subject) bool {
		return s.stored.URN == r.URN && s.Outcome != nil && !s.failed() && !j.Allowed.Has(s.urn)
	})
}

const idSeparators = "/:,|"

// isPartOf reports whether an ID may be an old form of another, which has gained a prefix or a suffix.
func isPartOf(old, id resource.ID) bool {
	inParts := func(id resource.ID) string {
		parts := strings.FieldsFunc(string(id), func(r rune) bool { return strings.ContainsRune(idSeparators, r) })
		return "/" + strings.ToLower(strings.Join(parts, "/")) + "/"
	}
	return old != "" && strings.Contains(inParts(id), inParts(old))
}

func (j *judge) adopt(s *subject, object *observed.Object) {
	state, part := object.State, s.part
	outputs := state.Outputs.Copy()
	for _, key := range s.NewState.AdditionalSecretOutputs {
		if v, has := outputs[key]; has && key != "id" && !v.IsSecret() {
			outputs[key] = resource.MakeSecret(v)
		}
	}
	byRead := func(resource.PropertyKey) plan.Source { return plan.Read }
	part.Presence = plan.Adopted
	part.Changes = slices.Concat(
		part.Changes, []plan.Change{textChange(plan.ID, "", string(state.ID), plan.Read)}, j.optionsOf(s.NewState),
		differences(plan.Inputs, nil, state.Inputs, byRead), differences(plan.Outputs, nil, outputs, byRead),
	)

	part.Next = apitype.OpSame
	diff := object.Diff
	diff.Paths = s.withoutIgnored(diff.Paths)
	if object.Changes && (len(diff.Paths) > 0 || len(object.Diff.Paths) == 0) {
		part.Verdict = plan.Left
		part.Next = apitype.OpUpdate
		part.Cause = plan.Updates{Diff: diff, Authors: authorsOf(diff, nil)}
	}
}

// optionsOf has the options that a refresh or a destroy goes by. The next update stores the others.
func (j *judge) optionsOf(r apitype.ResourceV3) (changes []plan.Change) {
	set := func(field plan.Field, isGiven bool, v resource.PropertyValue) {
		if isGiven {
			changes = append(changes, plan.Change{Field: field, To: v, Source: plan.Consequence})
		}
	}
	stored := slices.DeleteFunc(slices.Clone(r.Dependencies), func(urn resource.URN) bool { return !j.hasEntry(urn) })
	set(plan.Parent, r.Parent != "", resource.NewProperty(string(r.Parent)))
	set(plan.Protect, r.Protect, resource.NewProperty(true))
	set(plan.RetainOnDelete, r.RetainOnDelete, resource.NewProperty(true))
	set(plan.DeletedWith, r.DeletedWith != "" && j.hasEntry(r.DeletedWith), resource.NewProperty(string(r.DeletedWith)))
	set(plan.Dependencies, len(stored) > 0, listOf(stored))
	set(plan.AdditionalSecretOutputs, len(r.AdditionalSecretOutputs) > 0, listOf(r.AdditionalSecretOutputs))
	return changes
}

// split is nil unless new resources have objects that a deleted one's ID has led to.
func (j *judge) split(s *subject) plan.Cause {
	var into []resource.URN
	for _, urn := range slices.Sorted(maps.Keys(j.Preview.Objects)) {
		object := j.Preview.Objects[urn]
		hasID := isPartOf(s.stored.ID, resource.ID(object.ImportID)) || s.stored.ID == object.State.ID
		if hasID && object.State.ID != "" && urn.Type() != s.urn.Type() && urn.Type().Package() == s.urn.Type().Package() {
			into = append(into, urn)
		}
	}
	if len(into) == 0 || !s.stored.Custom {
		return nil
	}
	forget := moves.Move{From: s.urn.Name(), Forget: true, When: moves.Condition{Type: string(s.urn.Type())}}
	return plan.Split{Into: into, Entries: moves.Set{Moves: []moves.Move{forget}}}
}
