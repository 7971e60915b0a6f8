// Package observed is what the previews of `stateshim upgrade` show, as plain data. The planner fills it in, and the
// judge reads it. Its values have their secret marks, and the secrets in plain text.
package observed

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/upgrade/repair"
	"github.com/stateshim/stateshim/migrate"
)

// A Stack is all that is known of a stack when it is judged.
type Stack struct {
	Stored  []Entry
	Preview Preview
	// After is a run of the program on the migrated state with no real change, and Before one on the values that
	// migrating replaces. So what differs between them is the migration's doing. Each is nil where it is not needed.
	After, Before *Registrations
	// Others has the stacks of the same run that it reads, and whose outputs are to change.
	Others []OtherStack
}

// An Entry is a resource in the export.
type Entry struct {
	// ResourceV3 has no inputs and no outputs.
	apitype.ResourceV3
	// Values is set, and decrypted, for a provider, a component and the stack.
	Values migrate.State
}

// An OtherStack is one whose plan has not been stored yet.
type OtherStack struct {
	Name string
	// Outputs has those that change, and Before what they were.
	Outputs, Before resource.PropertyMap
	Shifts          []plan.Shift
}

// A Preview is a run of the program with each resource migrated on the way.
type Preview struct {
	pulumicli.Digest
	Outcomes  map[resource.URN]*Outcome
	Providers map[resource.URN]*Provider
	Registrations
	// Objects has what a read has found for each new resource that was looked up.
	Objects map[resource.URN]*Object
	// Positions has the place in the source of each resource, where its language gives that.
	Positions map[resource.URN]plan.Position
	// MigratedByProgram has the resources for which the program has state migrations of its own.
	MigratedByProgram map[resource.URN]bool
	// Warnings are about providers that stateshim is not in front of.
	Warnings []string
}

// Registrations is what a program has given the engine, as far as that came through stateshim.
type Registrations struct {
	// Inputs has every resource, and Outputs the components and the stack.
	Inputs, Outputs map[resource.URN]resource.PropertyMap
}

// An Outcome is what its provider says of one stored resource.
type Outcome struct {
	// Type is the one that the provider knows.
	Type tokens.Type
	// Stored is its state. Declared is that after the declared rules, and Ruled after the repairs' rules too.
	Stored, Declared, Ruled migrate.State
	Program                 resource.PropertyMap
	// Failure may quote secrets. With one, only Repairs and NewPaths below are set.
	Failure string

	// Migrated is the state that the provider has judged, and Checked the inputs that it compared with that.
	Migrated migrate.State
	Checked  resource.PropertyMap
	// Unchanged means that the provider finds nothing to do. Otherwise its diff may name paths.
	Unchanged            bool
	Differing, Replacing []string
	// OutputOnly has the properties among those that no program can give.
	OutputOnly []resource.PropertyKey

	// Planned is the state to store, if Stale.
	Planned migrate.State
	Stale   bool
	// Read has the outputs that come from a read, and Followed the properties that follow another resource's ID.
	Read, Followed []resource.PropertyKey
	// Unhashed has the outputs that get the stored input in place of its hash.
	Unhashed []resource.PropertyKey
	// IDWasRead means that a read gave the planned ID. IDStillIn is an output that keeps the old one.
	IDWasRead bool
	IDStillIn resource.PropertyKey
	// SchemaVersion is the provider's for the type, if it says.
	SchemaVersion int
	// WithoutShim is how plain Pulumi fares, if the program works only as the shim translates it.
	WithoutShim string

	Repairs        []repair.Repair
	RulesFallShort bool
	Caused         []repair.Difference
	Orphans        []repair.Orphan
	NoObject       bool
	Overwritten    []resource.PropertyKey
	Warnings       []string

	// NewPaths has where the rules take the inputs and the paths in options, and NewOutputs the outputs that options
	// name. Both leave out what stays.
	NewPaths   map[string]string
	NewOutputs map[resource.PropertyKey]resource.PropertyKey
	// OldIDs has the inputs in which the program gives an old ID that the provider rejects.
	OldIDs []string
}

// A Provider is one that the program uses.
type Provider struct {
	// Inputs is as the engine would store it, but with its secrets masked.
	Inputs resource.PropertyMap
	// Version is that of the plugin that runs, or of its package, also if the program pins none.
	Version string
	// Checked is its config. It is nil if that is not known in a preview, or stateshim is not in front of it.
	Checked    resource.PropertyMap
	HasUnknown bool
	// OldNames has the keys that the program gives under names that the rules change.
	OldNames []resource.PropertyKey
	// Replacing has the keys for which it asks to be replaced.
	Replacing []resource.PropertyKey
	// From has what becomes of the config of each stored provider of its package.
	From map[resource.URN]Config
}

// A Config is a stored provider's config, as a newer version is to have it.
type Config struct {
	// Ruled is the stored config after the declared rules.
	Ruled resource.PropertyMap
	// Added has the keys that it lacks, and that the new version requires or has a default for.
	Added []resource.PropertyKey
	// Gone has those that the new schema lacks, and Defaults those of them that had the old schema's default.
	Gone, Defaults []resource.PropertyKey
	// Deprecated has those that the new schema calls so, and that the program no longer gives.
	Deprecated []resource.PropertyKey
}
