package judge

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// findForgotten finds the resources that a move file, if there is one, takes out of state.
func (j *judge) findForgotten(state *export.Export) error {
	if j.Moves == nil || !j.Moves.Forgets() {
		return nil
	}
	moving, err := moves.NewPlan(state, *j.Moves)
	if err != nil {
		return fmt.Errorf("cannot apply the moves: %w", err)
	}
	j.forgotten = map[resource.URN]moves.Forgotten{}
	for _, l := range moving.ForgottenResources() {
		j.forgotten[l.URN] = l
	}
	return nil
}

func (j *judge) forgets(urn resource.URN) bool { return j.forgotten[urn].URN != "" }

// judgeForgotten gives each resource that is to be forgotten its verdict. It returns the subjects that this
// settles. --allow has no say here: it would leave the object to be deleted.
func (j *judge) judgeForgotten() (settled map[*subject]bool) {
	inherited := map[resource.URN]moves.Forgotten{}
	for _, l := range j.forgotten {
		inherited[l.Inherited] = l
	}
	settled = map[*subject]bool{}
	for _, s := range j.subjects {
		l, forgotten := j.forgotten[s.OldState.URN]
		if !forgotten {
			l, forgotten = inherited[s.urn]
		}
		switch {
		case !forgotten:
		case s.isDeclared || s.Outcome != nil:
			j.block(s, plan.StillDeclared{Entry: l.Where})
			settled[s] = true
		default:
			s.part.Presence, s.part.StoredURN, s.part.Next = plan.Forgotten, l.URN, apitype.OpSame
			// The delete of an older copy belongs to a replacement, and is judged as one.
			settled[s] = !s.isReplaced()
		}
	}
	return settled
}
