package aliases

import (
	"cmp"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"

	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

// checkTakesAliases refuses the commands in which Pulumi mishandles any alias. It crashes when it refreshes an
// aliased component. It stores an aliased resource twice if a dependent is left out, and then refuses that state.
func checkTakesAliases(c call.Call, plan *moves.Plan) error {
	const fix = "or apply the file with `stateshim mv` first"
	moved := plan.URNs()
	refreshesProgram := c.RunProgram && (c.Refresh || c.Command == "refresh")
	for _, r := range plan.Stored() {
		if refreshesProgram && moved[r.URN] != "" && (!r.Custom || providers.IsProviderType(r.Type)) {
			return fmt.Errorf("cannot apply the moves: Pulumi cannot move the component or provider %q in a refresh "+
				"that runs the program. Leave out --run-program, %s", r.URN.Name(), fix)
		}
		if c.MustInclude(cmp.Or(moved[r.URN], r.URN)) {
			continue
		}
		for _, needed := range append(moves.DependenciesOf(r), r.Parent) {
			if now := moved[needed]; now != "" && c.MayInclude(needed, now) {
				return fmt.Errorf("cannot apply the moves: the command moves %q and leaves out %q, "+
					"which depends on it. Pulumi would store an invalid state. Include both, %s",
					needed.Name(), r.URN.Name(), fix)
			}
		}
	}
	return nil
}
