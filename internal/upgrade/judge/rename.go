package judge

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// renames has the deletes that pair with a create, and that would block.
type renames struct {
	moves.Suggestion
	// former leads from the created resource to the deleted one.
	former map[resource.URN]*subject
}

// mayBeRenamed matches a delete that several creates fit.
func (r renames) mayBeRenamed(urn resource.URN) bool {
	return slices.ContainsFunc(r.Ambiguous, func(a moves.Ambiguity) bool { return slices.Contains(a.Deletes, urn) })
}

func (j *judge) findRenames() {
	var stored, deleted, created []apitype.ResourceV3
	for _, s := range j.subjects {
		switch {
		case s.Op == apitype.OpCreate && !j.isAdopting(s):
			created = append(created, s.NewState)
		case s.Op == apitype.OpDelete && !j.forgets(s.urn) && !j.Allowed.Has(s.urn) && !j.isMadeLater(s):
			deleted = append(deleted, s.OldState)
		}
	}
	if len(deleted) == 0 || len(created) == 0 {
		return
	}
	for _, r := range j.Stored {
		stored = append(stored, r.ResourceV3)
	}
	j.renames = renames{moves.Suggest(stored, deleted, created), map[resource.URN]*subject{}}
	for from, to := range j.renames.Renamed {
		j.renames.former[to] = j.byURN[from]
	}
}

// judgeRename reports whether the resource is one half of a rename. The old half blocks when the new one has its turn,
// so that the dependents of the new resource are listed under it.
func (j *judge) judgeRename(s *subject) bool {
	old := j.renames.former[s.urn]
	if old == nil {
		return j.renames.Renamed[s.urn] != ""
	}
	j.block(old, plan.Renamed{To: s.urn, Entries: j.renames.For(old.urn)})
	j.blockedBy[s.urn] = old.urn
	return true
}
