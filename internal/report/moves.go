package report

import (
	"fmt"

	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

const withMoves = "put that in a move file and give it with --moves; --save-moves writes the file. "

// explainMove is for the causes that have to do with a move file.
func explainMove(r *plan.Resource) Finding {
	switch c := r.Cause.(type) {
	case plan.Renamed:
		_, now := describeBoth(r.URN, c.To)
		f := Finding{Kind: KindRename, What: "would be deleted, and looks renamed to " + now}
		f.Fix = "If it is the same object, it follows the move of its parent. " + allowHint(r)
		if !c.Entries.IsEmpty() {
			f.Details = c.Entries.Lines()
			f.Fix = "If it is the same object, " + withMoves + allowHint(r)
		}
		return f
	case plan.Split:
		return Finding{
			Kind: KindSplit, What: "would be deleted, and looks split into " + describeAll(c.Into),
			Details: c.Entries.Lines(), Fix: "If its object is to stay, " + withMoves + allowHint(r),
		}
	case plan.Exists:
		return Finding{
			Kind: KindExists, What: fmt.Sprintf("would be created, but its object %q exists", c.ID),
			Details: c.Entries.Lines(), Fix: "To adopt it, " + withMoves + allowHint(r),
		}
	case plan.NotAdopted:
		problem, fix := whyNotAdopted(c)
		return Finding{Kind: KindMoveFile, What: "cannot be adopted: " + problem, Fix: fix}
	case plan.StillDeclared:
		return Finding{
			Kind: KindMoveFile, What: "cannot be forgotten: the program still has it",
			Fix: fmt.Sprintf("Remove it from the program, or remove the entry at %s.", c.Entry),
		}
	}
	return Finding{}
}

func whyNotAdopted(c plan.NotAdopted) (problem, fix string) {
	correct := fmt.Sprintf("Correct the ID at %s, or remove that entry to create the resource.", c.Entry)
	switch {
	case c.Unusable != "":
		return fmt.Sprintf("its ID needs the input %s, which is missing, unknown or secret", c.Unusable), correct
	case c.Failure != "":
		return fmt.Sprintf("reading %q failed: %s", c.ID, c.Failure), correct
	case c.ManagedBy != "":
		return fmt.Sprintf("%s manages the object %q", describe(c.ManagedBy), c.ID),
			"If that resource is its predecessor, move or forget it in the same file. " + correct
	case len(c.Replacing) > 0:
		return fmt.Sprintf("the object %q would be replaced, since it differs in %s", c.ID, listed(c.Replacing)),
			"Give the object's own values in the program. " + correct
	case c.Needs != "":
		return describe(c.Needs) + " does not exist yet", createFirst(c.Needs)
	}
	return fmt.Sprintf("there is no object %q", c.ID), correct
}
