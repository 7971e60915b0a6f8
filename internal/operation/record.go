package operation

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rule"
)

// A Record is all that is remembered about one resource. What its fields point to never changes.
type Record struct {
	// Step is what one call leaves for the next. The migrator clears it when the step is over.
	Step Step
	// IDs are those under which the provider knows the object: now, and before this operation migrated it.
	IDs []string
	// RefreshBeforeUpdate is the provider's last word on that flag; nil if it has said nothing.
	RefreshBeforeUpdate *bool

	// AwaitsDiff means that the guard has seen a Check, and no Diff since.
	AwaitsDiff bool
	// Live is set while the program declares the resource and its object exists.
	Live *Live

	said []string
}

// A Step is the engine's work on a resource, from its Read or Check to its Update, Create or Delete.
type Step struct {
	// MigratedByRead is the process through which the engine has just read the resource, from stale state.
	MigratedByRead *Process
	// ReadBy is the process whose Read has just given ReadOutputs. They are kept only for a type that has hooks.
	ReadBy      *Process
	ReadOutputs resource.PropertyMap

	// Checked means that Check has seen the resource, so the new inputs of a Diff are the program's.
	Checked bool
	// Assumption is Check's guess about ignoreChanges, if it had to make one.
	Assumption *Assumption
	// CheckRequest is the engine's. It is kept with an assumption, since Diff may have to check again.
	CheckRequest *pulumirpc.CheckRequest
	// Filled lists the inputs that Check made up although the resource exists, such as a generated name.
	Filled []resource.PropertyKey
	// Substituted lists the places where Check rejected an old ID and accepted the new one.
	Substituted []string
	// Translated means that the program gave an input under an old name.
	Translated bool

	// Migration caches the result, so that a later call need not run the upgraders again.
	Migration *Migration
	// StateOnly is set if the last Diff announced a state-only update, and RealChange if it found a change.
	StateOnly  *StateOnly
	RealChange bool
	// ID is the one that state should have, after a Diff that found no change.
	ID string
}

// A Migration is what rules and upgraders make of a resource's stored ID and outputs.
type Migration struct {
	// By is the process that made it, from StoredID and StoredOutputs. No other process may use it: an old binary
	// must never get migrated state.
	By            *Process
	StoredID      string
	StoredOutputs resource.PropertyMap

	// ID is what the provider is given, and PresentID what a Read would return.
	ID, PresentID string
	// Outputs has no kept names.
	Outputs resource.PropertyMap
	// Reasons says why the state is stale. It is empty if it is not.
	Reasons []Reason
	// Invisible means that the result must be stored even if no value changes, as for a new label or mark.
	Invisible bool
	// Upgraded lists the outputs that an upgrader changed, where we cannot see how.
	Upgraded []resource.PropertyKey
	// Refresh is the rule that asks for a cloud read. It is nil once the read is done.
	Refresh *rule.Rule
}

// IsOf reports whether a process has made the migration from this very state. A nil one is of none.
func (m *Migration) IsOf(by *Process, id string, outputs resource.PropertyMap) bool {
	return m != nil && m.By == by && m.StoredID == id && m.StoredOutputs.DeepEquals(outputs)
}

// A StateOnly is an update that the shim answers itself.
type StateOnly struct {
	// News is the new inputs that Diff got. The update is valid only for these.
	News    resource.PropertyMap
	Outputs resource.PropertyMap
	Event   Migrated
}

// An Assumption is Check's guess that some moved inputs are in ignoreChanges.
//
// The engine applies ignoreChanges before Check, from the unmigrated inputs. Ignoring a new name therefore
// deletes the value, and ignoring an old one injects it. Only Check's answer is stored as inputs, but only
// Diff and Update are told the paths. So Check keeps the stored value where that may have happened, and
// Diff takes it out again if it did not.
type Assumption struct {
	// Olds and Outputs are what Check was told of the migrated state. News is the program's inputs, with nothing assumed.
	Olds, Outputs, News resource.PropertyMap
	// Conflicts lists the renames whose old and new names hold different values.
	Conflicts []rule.Conflict
	// Vacated lists the paths that have a stored value, and none in the program.
	Vacated []rule.Path
}

// A Resource is the state of one resource, as the engine has it.
type Resource struct {
	URN             resource.URN
	ID              string
	Inputs, Outputs *structpb.Struct
}

// A Live resource is one that the program declares and whose object exists.
type Live struct {
	Resource
	Process *Process
	Keys    []Key
	// Created means that this operation made it.
	Created bool
}

// A Key is what two resources have in common if they may be the same object.
type Key struct {
	Stack   tokens.QName
	Project tokens.PackageName
	Type    tokens.Type
	// Value is an ID, or a digest of a declared identity.
	Value string
}
