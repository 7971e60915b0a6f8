package call

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/layer/protect"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// helperVariables are for the Pulumi commands that a run makes on its own.
var helperVariables = []string{"PULUMI_SKIP_UPDATE_CHECK=true", "PULUMI_OPTION_CWD=."}

// StackNamed reaches a stack as the command does.
func (c Call) StackNamed(name string) pulumicli.Stack {
	return pulumicli.Stack{Name: name, CLI: c.CLI, Dir: c.Dir, Env: slices.Concat(c.Env, helperVariables)}
}

// MustInclude reports whether the command is sure to work on a resource, if it works on one that this depends on.
func (c Call) MustInclude(urn resource.URN) bool {
	if len(c.Exclude) > 0 {
		return !c.ExcludeDependents && !protect.Matches(c.Exclude, urn)
	}
	return len(c.Target) == 0 || c.TargetDependents || protect.Matches(c.Target, urn)
}

// MayInclude is false if the command leaves out a resource under both its URNs.
func (c Call) MayInclude(old, now resource.URN) bool {
	targeted := len(c.Target) == 0 || protect.Matches(c.Target, old) || protect.Matches(c.Target, now)
	return targeted && !protect.Matches(c.Exclude, now)
}
