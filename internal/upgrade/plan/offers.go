package plan

import "github.com/stateshim/stateshim/internal/stack/moves"

// An Offer is entries for a move file that would unblock a resource.
type Offer struct {
	Resource *Resource
	Entries  moves.Set
}

// Offers lists the renames, splits and adoptions that were found.
func (p *Plan) Offers() (all []Offer) {
	for _, r := range p.Resources {
		var entries moves.Set
		switch c := r.Cause.(type) {
		case Renamed:
			entries = c.Entries
		case Split:
			entries = c.Entries
		case Exists:
			entries = c.Entries
		}
		if r.Verdict == Blocked && !entries.IsEmpty() {
			all = append(all, Offer{r, entries})
		}
	}
	return all
}
