package operation

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule/ruleset"
)

// Scratch returns a stand-in for the process, to try other rules with. It sees the operation's changed IDs.
// What it notes and emits reaches nothing but observe.
func (p *Process) Scratch(rules *ruleset.Index, observe func(resource.URN, Event)) *Process {
	scratch := &Process{
		Observe: observe, Log: func(diag.Severity, resource.URN, string) {},
		operation: &Operation{parent: p.Operation()}, cancelled: make(chan struct{}),
	}
	scratch.Rules.Store(rules)
	scratch.Previews.Store(p.Previews.Load())
	return scratch
}
