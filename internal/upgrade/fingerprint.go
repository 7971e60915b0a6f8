package upgrade

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// A fingerprint identifies a stored state and what a plan does to it.
type fingerprint [sha256.Size]byte

// fingerprintOf leaves out the values, since a read may give another each time, and the order of the resources,
// which depends on the engine's timing.
func fingerprintOf(original []byte, p *plan.Plan) fingerprint {
	var lines []string
	for _, r := range p.Resources {
		lines = append(lines, fmt.Sprintln(r.URN, r.StoredURN, r.Presence, r.Verdict, r.Next))
		if update, isUpdate := r.Cause.(plan.Updates); isUpdate {
			lines = append(lines, fmt.Sprintln(r.URN, update.Diff.Paths))
		}
		for _, c := range r.Changes {
			lines = append(lines, fmt.Sprintln(r.URN, c.Field, c.Key, c.Removes, c.Source))
			if c.Field == plan.ID {
				lines = append(lines, fmt.Sprintln(r.URN, c.To))
			}
		}
		for _, repair := range r.Repairs {
			lines = append(lines, fmt.Sprintln(r.URN, ruletext.Flow(repair.Rule)))
		}
	}
	slices.Sort(lines)
	return sha256.Sum256(fmt.Appendf(nil, "%x %q", sha256.Sum256(original), lines))
}
