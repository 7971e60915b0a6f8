// Package report puts the plans of `stateshim upgrade` into words: as text, as Markdown and as JSON. No code reads them.
package report

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// Version changes only when a field of the JSON is removed or changes its meaning.
const Version = 1

// A Report is what --json prints. It holds no secret. schemas/report.schema.json describes it.
type Report struct {
	Version int      `json:"version"`
	Stacks  []*Stack `json:"stacks"`
	// Error says why stacks may be missing from the list.
	Error string `json:"error,omitempty"`

	Style Style `json:"-"`
}

// A Style is how a report is shown as text.
type Style struct {
	// Diff adds every change, with both values.
	Diff  bool
	Color bool
}

// A Status is how far a stack has come.
type Status string

// The statuses. Only the first three are a success.
const (
	Current    Status = "current"    // there is nothing to migrate
	Planned    Status = "planned"    // the plan is safe, and was not stored
	Upgraded   Status = "upgraded"   // it was stored and verified
	Blocked    Status = "blocked"    // a resource blocks it
	Failed     Status = "failed"     // an error stopped it, or it was put back
	Unverified Status = "unverified" // it stays stored, and plain Pulumi has not agreed
)

// A Stack is the part about one stack.
type Stack struct {
	Stack     string           `json:"stack"`
	Status    Status           `json:"status"`
	Providers []ProviderChange `json:"providers,omitempty"`
	Migrates  []Finding        `json:"migrates,omitempty"`
	Repairs   []Repair         `json:"repairs,omitempty"`
	Left      []Finding        `json:"left,omitempty"`
	Blocked   []*Finding       `json:"blocked,omitempty"`
	Notes     []Finding        `json:"notes,omitempty"`
	// Outputs names the stack outputs that change.
	Outputs []string `json:"outputs,omitempty"`
	Error   string   `json:"error,omitempty"`
	// Backup is the file with the state from before, and Undo the command that restores it.
	Backup string `json:"backup,omitempty"`
	Undo   string `json:"undo,omitempty"`

	// unsavable has the resources for which the repairs, as a rule file, would not do what the plan does.
	unsavable []Finding
}

// A ProviderChange is a provider whose resources go from one version to another.
type ProviderChange struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

// A Repair is a rule that the upgrade has found for a resource.
type Repair struct {
	URN  resource.URN `json:"urn"`
	Type tokens.Type  `json:"type"`
	// Rule is one line of YAML.
	Rule string `json:"rule"`
	// Assumed means that it is a guess, which no read has confirmed.
	Assumed bool `json:"assumed,omitempty"`
	// Unless is a condition that no rule can express.
	Unless string `json:"unless,omitempty"`

	// since is the version of the provider, if it is pinned.
	since string
}

// Succeeded reports whether every stack is safe.
func (r Report) Succeeded() bool {
	return r.Error == "" && !slices.ContainsFunc(r.Stacks, func(s *Stack) bool { return !s.succeeded() })
}

func (r *Stack) succeeded() bool {
	return r.Status == Current || r.Status == Planned || r.Status == Upgraded
}
