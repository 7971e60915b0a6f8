// Package plan is what `stateshim upgrade` is to do to a stack, as data. Its values have their secret marks, and
// the secrets in plain text. Package report makes the sentences.
package plan

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/upgrade/repair"
)

// A Plan has all that may be written to one stack.
type Plan struct {
	Versions  []VersionChange
	Resources []*Resource
	// Moves gives resources their URNs, and forgets some. Moved is all that follows from it.
	Moves moves.Set
	Moved []moves.Change
	Notes []Note
	// Shifts has the leaves of the stack's outputs that change.
	Shifts []Shift
	// Blames has the other stacks whose new outputs reach a resource that is blocked.
	Blames []string
	// Loads has one resource of each provider that is written, by which a refresh would load that.
	Loads []resource.URN
}

// A VersionChange is a provider whose resources go from one version to another. A version is empty if not pinned.
type VersionChange struct{ Name, From, To string }

// A Verdict is what becomes of a resource, apart from its changes in state.
type Verdict int

// The verdicts.
const (
	// Settled leaves plain Pulumi nothing to do.
	Settled Verdict = iota
	// Left has a real change, for `pulumi up`.
	Left
	// Allowed stays as stored, whatever that leads to.
	Allowed
	// Blocked keeps the whole plan from being stored.
	Blocked
)

// A Presence is what becomes of a resource's entry.
type Presence int

// The presences.
const (
	Stays Presence = iota
	// Absent is a resource that only the program has.
	Absent
	// Added is a provider's new entry.
	Added
	// Adopted is a new resource whose object exists. Its changes make up its entry.
	Adopted
	// Unused is a default provider that nothing needs any more.
	Unused
	// Forgotten leaves state by a move file.
	Forgotten
)

// A Resource is the part of a plan about one resource.
type Resource struct {
	// URN is the one that it will have, and StoredURN the one that it has, if any.
	URN, StoredURN resource.URN
	// WaitsAt is set if its entry cannot get URN yet. It is the URN of that entry.
	WaitsAt  resource.URN
	Presence Presence
	Verdict  Verdict
	Position Position
	// Cause is nil if it is settled, or allowed for no reason.
	Cause Cause
	// BlockedBy is the resource that all its trouble comes from, if there is one.
	BlockedBy resource.URN
	// Next is the step that plain Pulumi is to take. It is empty where that is only a matter of state, as for a
	// component. With MayFail, the provider may fail instead.
	Next    apitype.OpType
	MayFail bool
	Changes []Change
	// Config is how a provider's config differs from that of the stored provider whose place it takes.
	Config []Change

	// Type is the one that its provider knows, and Version that of the provider.
	Type    tokens.Type
	Version string
	Repairs []repair.Repair
	// Unsavable is set if the repairs, as a rule file, would not do the same.
	Unsavable Unsavable
	// Edits are what its program should change.
	Edits []Edit
}

// A Position is a place in the program's source. The file is relative to the project, and empty if it is not known.
type Position struct {
	File         string
	Line, Column int
}

// GetsEntry reports whether the plan adds the resource to state.
func (r *Resource) GetsEntry() bool { return r.Presence == Added || r.Presence == Adopted }

// EntryURN is the URN of the resource's entry, once the plan is stored.
func (r *Resource) EntryURN() resource.URN { return cmp.Or(r.WaitsAt, r.URN) }

// A Change is one value that is written.
type Change struct {
	// Field is a field of the resource's entry, and Key a property in that. Key is empty for the whole field.
	Field Field
	Key   resource.PropertyKey
	// To is not used if the value is removed.
	From, To resource.PropertyValue
	Removes  bool
	Source   Source
}

// A Field is a part of an entry in state that a plan may write.
type Field string

// The fields.
const (
	ID                      Field = "id"
	ImportID                Field = "importID"
	Parent                  Field = "parent"
	Provider                Field = "provider"
	Inputs                  Field = "inputs"
	Outputs                 Field = "outputs"
	Protect                 Field = "protect"
	RetainOnDelete          Field = "retainOnDelete"
	DeletedWith             Field = "deletedWith"
	Dependencies            Field = "dependencies"
	AdditionalSecretOutputs Field = "additionalSecretOutputs"
	PropertyDependencies    Field = "propertyDependencies"
)

// A Source is where a change comes from.
type Source int

// The sources.
const (
	Upgrader Source = iota
	DeclaredRule
	// Reference follows another resource's changed ID.
	Reference
	Schema
	Read
	Guess
	// NewVersion is a provider's version and plugin, and the config that comes with those.
	NewVersion
	// Consequence follows from another change, as a stack output or an option's names do.
	Consequence
	// Hash is a stored input that takes the place of its hash in the outputs.
	Hash
)

// A Shift is a value that a program can see, before and after the migration.
type Shift struct {
	From, To resource.PropertyValue
	// ByID means that it changes because an ID does.
	ByID bool
}

// Unsavable says why no rule file can do what was done to a resource.
type Unsavable int

// The reasons. A repair's own condition is another.
const (
	Savable Unsavable = iota
	RulesFallShort
	HarmedByOthersRules
)

// IsBlocked reports whether anything keeps the plan from being stored.
func (p *Plan) IsBlocked() bool {
	return slices.ContainsFunc(p.Resources, func(r *Resource) bool { return r.Verdict == Blocked })
}

// IsEmpty reports whether there is nothing to write.
func (p *Plan) IsEmpty() bool {
	return len(p.Moved) == 0 && !slices.ContainsFunc(p.Resources, func(r *Resource) bool {
		return len(r.Changes) > 0 || r.Presence == Forgotten
	})
}

// StackOutputs has both values of each stack output that changes.
func (p *Plan) StackOutputs() (before, after resource.PropertyMap) {
	before, after = resource.PropertyMap{}, resource.PropertyMap{}
	for _, r := range p.Resources {
		for _, c := range r.Changes {
			if r.URN.QualifiedType() == resource.RootStackType && c.Field == Outputs {
				before[c.Key], after[c.Key] = c.From, c.To
			}
		}
	}
	return before, after
}
