package host

import (
	"cmp"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/layer/protect"
	"github.com/stateshim/stateshim/internal/stack/moves"
)

// checkTakesAliases refuses the commands in which Pulumi mishandles any alias. It crashes when it refreshes an
// aliased component. It stores an aliased resource twice if a dependent is left out, and then refuses that state.
func (c call) checkTakesAliases(plan *moves.Plan) error {
	const fix = "or apply the file with `stateshim mv` first"
	moved := plan.URNs()
	refreshesProgram := c.runProgram && (c.refresh || c.command == "refresh")
	for _, r := range plan.Stored() {
		if refreshesProgram && moved[r.URN] != "" && (!r.Custom || providers.IsProviderType(r.Type)) {
			return fmt.Errorf("cannot apply the moves: Pulumi cannot move the component or provider %q in a refresh "+
				"that runs the program. Leave out --run-program, %s", r.URN.Name(), fix)
		}
		if c.mustInclude(cmp.Or(moved[r.URN], r.URN)) {
			continue
		}
		for _, needed := range append(moves.DependenciesOf(r), r.Parent) {
			if now := moved[needed]; now != "" && c.mayInclude(needed, now) {
				return fmt.Errorf("cannot apply the moves: the command moves %q and leaves out %q, "+
					"which depends on it. Pulumi would store an invalid state. Include both, %s",
					needed.Name(), r.URN.Name(), fix)
			}
		}
	}
	return nil
}

// mustInclude reports whether the command is sure to work on a resource, if it works on one that this depends on.
func (c call) mustInclude(urn resource.URN) bool {
	if len(c.exclude) > 0 {
		return !c.excludeDependents && !protect.Matches(c.exclude, urn)
	}
	return len(c.target) == 0 || c.targetDependents || protect.Matches(c.target, urn)
}

func (c call) mayInclude(old, now resource.URN) bool {
	targeted := len(c.target) == 0 || protect.Matches(c.target, old) || protect.Matches(c.target, now)
	return targeted && !protect.Matches(c.exclude, now)
}
