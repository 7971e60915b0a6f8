package rewrite

import (
	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/source"
)

// A Finding is a place that is edited, or that is left for a person. It has one of the last four fields.
type Finding struct {
	Span source.Span
	// Token is the old resource type, function, nested type or provider.
	Token    string
	Obstacle Obstacle
	// Inferred means that the edit rests on a guess.
	Inferred bool

	// Nodes are the places in the schema that change here.
	Nodes  []*facts.Node
	Member *facts.Member
	Wanted *facts.Wanted
	// Gap is what a reader cannot follow. Nodes may go with it.
	Gap string
}

// An Obstacle is why a place is left for a person.
type Obstacle int

// The obstacles.
const (
	// None means that the place is edited.
	None Obstacle = iota
	// NoEdit means that the change itself needs a person.
	NoEdit
	// Conflict means that the text also serves a place that needs it otherwise.
	Conflict
	// Pinned means that other code depends on the text.
	Pinned
	// UnknownValue means that the value is not written where it can be seen, or may be absent.
	UnknownValue
	// SeveralItems means that a list that becomes one value may not have exactly one item.
	SeveralItems
	// Taken means that the object has the new name already, or that two values would get it.
	Taken
	// RefusedValue means that the value is no longer allowed.
	RefusedValue
	// PassedOn means that a value is read whole, and has changed inside.
	PassedOn
	// Unspellable means that the language has no edit for it.
	Unspellable
	// Foreign means that the file is not the project's own.
	Foreign
)
