package upgrade

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

// planForgetting finds the resources that a move file, if there is one, takes out of state.
func (j *judge) planForgetting(state *export.Export, set *moves.Set) error {
	if set == nil || !set.Forgets() {
		return nil
	}
	plan, err := moves.NewPlan(state, *set)
	if err != nil {
		return fmt.Errorf("cannot apply the moves: %w", err)
	}
	j.leavers = map[resource.URN]moves.Leaver{}
	for _, l := range plan.Leavers() {
		j.leavers[l.URN] = l
	}
	return nil
}

func (j *judge) forgets(urn resource.URN) bool { return j.leavers[urn].URN != "" }

// judgeForgotten gives each resource that is to be forgotten its verdict. It returns the subjects that this
// settles. --allow has no say here: it would leave the object to be deleted.
func (j *judge) judgeForgotten() (settled map[*subject]bool) {
	inherited := map[resource.URN]moves.Leaver{}
	for _, l := range j.leavers {
		inherited[l.Inherited] = l
	}
	settled = map[*subject]bool{}
	for _, s := range j.subjects {
		l, forgotten := j.leavers[s.OldState.URN]
		if !forgotten {
			l, forgotten = inherited[s.urn]
		}
		switch {
		case !forgotten:
		case s.declared || s.outcome != nil:
			j.block(s, Finding{
				What: "cannot be forgotten: the program still has it",
				Fix:  fmt.Sprintf("Remove it from the program, or remove the entry at %s.", l.Where),
			})
			settled[s] = true
		default:
			j.report.Migrates = append(j.report.Migrates, Finding{URN: l.URN, What: "is forgotten; its object stays"})
			// The delete of an older copy belongs to a replacement, and is judged as one.
			settled[s] = !s.isReplaced()
		}
	}
	return settled
}
