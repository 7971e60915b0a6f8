package upgrade

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/moves"
)

// renames has the deletes that pair with a create, and that would block.
type renames struct {
	moves.Suggestion
	// former leads from the created resource to the deleted one.
	former map[resource.URN]*subject
}

func (j *judge) findRenames() {
	var deleted, created []apitype.ResourceV3
	deletes := map[resource.URN]*subject{}
	for _, s := range j.subjects {
		switch {
		case s.Op == apitype.OpCreate:
			created = append(created, s.NewState)
		case s.Op == apitype.OpDelete && !j.forgets(s.urn) && !j.allowed.has(s.urn):
			deleted, deletes[s.urn] = append(deleted, s.OldState), s
		}
	}
	if len(deleted) == 0 || len(created) == 0 {
		return
	}
	j.renames = renames{moves.Suggest(j.stored, deleted, created), map[resource.URN]*subject{}}
	for from, to := range j.renames.Renamed {
		j.renames.former[to] = deletes[from]
	}
}

// judgeRename reports whether the resource is one half of a rename. Both halves get one finding, at the create,
// so that the dependents of the new resource are listed under it.
func (j *judge) judgeRename(s *subject) bool {
	old := j.renames.former[s.urn]
	if old == nil {
		return j.renames.Renamed[s.urn] != ""
	}
	f := Finding{What: "would be deleted, and looks renamed to " + describe(s.urn)}
	if describe(s.urn) == describe(old.urn) {
		f.What = "would be deleted, and looks renamed to " + moves.Printable(s.urn.QualifiedType())
	}
	if part := j.renames.For(old.urn); len(part.Moves) > 0 {
		f.Details = part.Lines()
		f.Fix = "If it is the same object, put that in a move file and give it with --moves. " + allowHint(old)
	} else {
		f.Fix = "If it is the same object, it follows the move of its parent. " + allowHint(old)
	}
	j.block(old, f)
	j.expected[s.urn], j.blockedBy[s.urn] = true, j.blockedBy[old.urn]
	return true
}
