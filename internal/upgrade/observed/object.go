package observed

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/migrate"
)

// An Object is what a read has found where the program would create a resource.
type Object struct {
	// Entry is the move file's, or else the one that would adopt the object.
	Entry      moves.Adoption
	IsDeclared bool

	// Unusable is an input of the entry's ID that has no plain value, and Failure why a call failed. With either, or with
	// no ID in State, there is no object.
	Unusable, Failure string
	// ImportID is the ID that was read, and State what to store.
	ImportID string
	State    migrate.State
	// Diff is how the program differs from the object, if Changes.
	Changes   bool
	Diff      plan.Diff
	Replacing []string
	// Types has the resource's own and its aliases. A stored resource of one of those may manage the same object.
	Types []tokens.Type
}
