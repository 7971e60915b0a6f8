package operation

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
)

// A Reason is why stored state is stale. None holds a value from state.
type Reason interface{ phrase() string }

// The reasons that are about some outputs.
type (
	// ByUpgrader has those that an upgrader changes.
	ByUpgrader []resource.PropertyKey
	// ByRead has those that come from a read.
	ByRead []resource.PropertyKey
	// ByRefreshRule has those that a rule has asked to be read.
	ByRefreshRule []resource.PropertyKey
	// FollowsID has those that hold another resource's changed ID.
	FollowsID []resource.PropertyKey
	// LacksKeptNames has the kept names that state lacks.
	LacksKeptNames []resource.PropertyKey
	// LacksMarks has those that are secret under their other name.
	LacksMarks []resource.PropertyKey
)

// ByRule is a declared rule that has changed something.
type ByRule struct{ Rule *rule.Rule }

// NewVersion is a schema version that is stored although no value changes.
type NewVersion struct{ From, To int }

// LacksDelta is state that the bridge would not show to the upgraders whole.
type LacksDelta struct{}

// ByLinkedShim is a reason that only the shim inside the provider knows.
type ByLinkedShim struct{}

func (r ByUpgrader) phrase() string     { return "upgrade " + Names(r) }
func (r ByRead) phrase() string         { return "read " + Names(r) }
func (r ByRefreshRule) phrase() string  { return "refresh " + Names(r) }
func (r FollowsID) phrase() string      { return "follow the changed ID in " + Names(r) }
func (r LacksKeptNames) phrase() string { return "restore the deprecated " + Names(r) }
func (r LacksMarks) phrase() string     { return "make " + Names(r) + " secret" }
func (r ByRule) phrase() string         { return r.Rule.String() }
func (r NewVersion) phrase() string     { return fmt.Sprintf("schema version %d to %d", r.From, r.To) }
func (LacksDelta) phrase() string       { return "show the provider all that is stored" }
func (ByLinkedShim) phrase() string     { return "apply the provider's rules" }

// Names lists keys for a message.
func Names(keys []resource.PropertyKey) string {
	const most = 6
	shown := make([]string, 0, most+1)
	for _, key := range keys[:min(len(keys), most)] {
		shown = append(shown, string(key))
	}
	if len(keys) > most {
		shown = append(shown, fmt.Sprintf("%d more", len(keys)-most))
	}
	return strings.Join(shown, ", ")
}
