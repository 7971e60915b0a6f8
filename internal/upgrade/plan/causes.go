package plan

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation/replacement"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/upgrade/repair"
)

// A Cause is why a resource is left or blocks. docs/architecture.md says how to add one.
type Cause interface{ isCause() }

type cause struct{}

func (cause) isCause() {}

// Creates is a resource that the program adds, by a create or an import.
type Creates struct {
	cause
	Op apitype.OpType
}

// Updates is an update in place.
type Updates struct {
	cause
	Diff Diff
	// ByUpgrade has the differences that the program has no part in.
	ByUpgrade []repair.Difference
	// Authors says who causes the difference in each property. It leaves out what only follows from another.
	Authors map[resource.PropertyKey]replacement.Author
}

// A Diff is the paths that a provider's Diff names, and what it has compared.
type Diff struct {
	Paths []string
	Sides replacement.Sides
}

// Retries is an update that failed halfway.
type Retries struct{ cause }

// Deleted is a resource that the program no longer has.
type Deleted struct{ cause }

// Renamed is a delete that pairs with a create.
type Renamed struct {
	cause
	To resource.URN
	// Entries would make the move. It is empty if that of a parent does.
	Entries moves.Set
}

// Split is a delete whose object lives on in new resources.
type Split struct {
	cause
	Into []resource.URN
	// Entries would forget it.
	Entries moves.Set
}

// Exists is a create whose object a read has found.
type Exists struct {
	cause
	ID string
	// Entries would adopt it.
	Entries moves.Set
}

// NotAdopted is an entry of the move file that cannot adopt its resource. One of the last five fields says why, or
// else there is no object.
type NotAdopted struct {
	cause
	Entry, ID string

	// Unusable is an input of the ID that has no plain value. Failure may quote secrets.
	Unusable, Failure string
	Replacing         []resource.PropertyKey
	// ManagedBy has the object already, and Needs is a parent or a provider that does not exist yet.
	ManagedBy, Needs resource.URN
}

// NotKnownYet is a resource that only seems to be replaced or deleted, since it waits for a real change to another.
type NotKnownYet struct {
	cause
	// Input is unknown. It is empty if the whole resource is made only once a value is known.
	Input resource.PropertyKey
	// WaitsFor is empty if that resource cannot be told.
	WaitsFor []resource.URN
}

// StillDeclared is a resource to forget that the program has.
type StillDeclared struct {
	cause
	// Entry is the place in the move file.
	Entry string
}

// Fails is an error of the provider, or of migrating. Its message may quote secrets.
type Fails struct {
	cause
	Message string
}

// Replaced is a replacement.
type Replaced struct {
	cause
	Why Trigger
	// Keys are the engine's reasons, or the provider's config keys.
	Keys []resource.PropertyKey
	// Diff is set for [ByInputs] and [ByOption].
	Diff Diff
	// Source is set if an input changes because of another resource.
	Source *InputSource
	// OutputOnly is set if all that replaces it are outputs. Behind has the inputs that differ too.
	OutputOnly bool
	Behind     []resource.PropertyKey
}

// A Trigger is what makes the engine replace a resource.
type Trigger int

// The triggers.
const (
	ByInputs Trigger = iota
	// ByOption is replaceOnChanges.
	ByOption
	// ByEngine is any reason that only the engine's keys tell.
	ByEngine
	// ByOwnConfig replaces a provider, and ByExplicitProvider its resources. Neither can be allowed.
	ByOwnConfig
	ByExplicitProvider
	ByProvider
	ByTaint
	ByEarlierUpdate
	ByAnotherObject
	ByTrigger
)

// An InputSource is the resource that an input comes from.
type InputSource struct {
	Input resource.PropertyKey
	Of    resource.URN
	// Output is the one that migrating changes.
	Output resource.PropertyKey
	// Label is the schema version that would keep its upgraders from running, if its state has none.
	Label int
}

// FollowsID is a change that a changed ID causes.
type FollowsID struct {
	cause
	// Op is the update or the replacement. With a Failure it is not used.
	Op      apitype.OpType
	Failure string
	// Place is the input, with [*] for each index.
	Place string
	ID    IDChange
}

// An IDChange is a resource whose ID changes, or another stack whose outputs do for that reason.
type IDChange struct {
	Of       resource.URN
	Stack    string
	From, To string
	// StillIn is an output that keeps the old value.
	StillIn resource.PropertyKey
}

// HoldsUnseenID is a resource that cannot be shown a new ID, since its component does not run behind stateshim.
type HoldsUnseenID struct {
	cause
	Place string
	Of    resource.URN
}

// UnknownConfig is a resource whose provider could not be configured in a preview.
type UnknownConfig struct {
	cause
	Provider resource.URN
}

// MigratedByProgram is a stale resource whose state the program's own state migrations have yet to change.
type MigratedByProgram struct{ cause }

// NeedsShim is a program that works only as the shim translates it.
type NeedsShim struct {
	cause
	// Without is how plain Pulumi fares. It may quote secrets.
	Without string
}

// ExposesSecret is an old name in additionalSecretOutputs.
type ExposesSecret struct {
	cause
	Old   resource.PropertyKey
	Heirs []resource.PropertyKey
}

// Orphaned is a stored input that left the schema, and whose value the provider would change in its new place.
type Orphaned struct {
	cause
	Orphans []repair.Orphan
}

// OrphanedConfig is stored config that left the schema, and that the program gives under no other name.
type OrphanedConfig struct {
	cause
	Keys []resource.PropertyKey
}

// OldConfig is config that the program gives under names that only the rules make right.
type OldConfig struct {
	cause
	Keys []resource.PropertyKey
}

// Downgrade is a provider that is older than the one that wrote its resources.
type Downgrade struct {
	cause
	VersionChange
}

// NewProvider is a provider that only `pulumi up` can add: its parent does not exist yet, or its resources come from
// providers with different config.
type NewProvider struct{ cause }

// HiddenPlugin is a provider whose plugin a preview does not show, since a part of that equals a secret.
type HiddenPlugin struct{ cause }

// An Edit is an old name or form in the program.
type Edit struct {
	Kind EditKind
	// Option is the resource option that has it, for [InOption].
	Option string
	// Old and New are paths. New is empty for [OldID].
	Old, New string
	// Value is the stored one, for [NoLongerGiven].
	Value resource.PropertyValue
}

// An EditKind says where an edit is.
type EditKind int

// The kinds of edit.
const (
	InOption EditKind = iota
	OldName
	// NoLongerGiven is an input that the new SDK may have dropped in silence.
	NoLongerGiven
	OldID
)

// A Note is something to know that changes no verdict.
type Note struct {
	// URN is empty if it is about the stack.
	URN  resource.URN
	Kind NoteKind
	// Text is a name, or the words of others. It may quote secrets.
	Text    string
	Keys    []resource.PropertyKey
	Version int
}

// A NoteKind says what a note is about, and which of its fields count.
type NoteKind int

// The kinds of note.
const (
	// Warning has a Text from the shim or the host.
	Warning NoteKind = iota
	// NoSuchName has the Text of an --allow that matches nothing.
	NoSuchName
	// NothingToAdopt has the Text of an `adopt` that matches nothing.
	NothingToAdopt
	NoObject
	// Overwritten has the Keys that upgraders replace in unlabelled state, and the provider's schema Version.
	Overwritten
	// Unconfigured is a provider whose resources were not judged.
	Unconfigured
	// EndedEarly has the Text of the errors that ended the preview.
	EndedEarly
	// ReadsStack has the name of another stack as its Text, and the outputs that change there as its Keys.
	ReadsStack
	// ConfigPending has the Keys of a provider's config that the program has changed.
	ConfigPending
)
