package compare

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
)

// A Change is one difference between two versions of a property.
type Change struct {
	Kind Kind
	// Was is the path in the old schema, or in the new one for a new property. A wildcard stands for the items of a
	// list or the values of a map.
	Was rule.Path
	// At is where the value is once the changes before this one are made.
	At rule.Path
	// To is where a value that moves goes.
	To rule.Path

	// Guess means that the schemas only suggest this change, or a move that it relies on.
	Guess bool
	// Contested means that a rival fits too: another place for this value, or another value for this place.
	Contested bool
	// Sign is the evidence for To, or for Leads.
	Sign Sign
	// Caveat says why an existing value may not carry over to its new name or shape.
	Caveat Caveat

	// OldShape and NewShape are set if the type changes, whether or not the value also moves. A list that becomes a
	// single value has [List] as its OldShape, and the reverse has it as its NewShape.
	OldShape, NewShape Shape
	// Field is the one property of the object, for the caveat [OnlyField].
	Field string
	// OldToken and NewToken name the enum, or the type that recurs.
	OldToken, NewToken string
	// Members are the enum's members that changed.
	Members []MemberChange
	// OldDefault and NewDefault are null where there is none.
	OldDefault, NewDefault resource.PropertyValue
	// Replaces means that changing the new property replaces the resource.
	Replaces bool

	// Deprecation is the notice of a property that is gone.
	Deprecation string
	// WasRequired is set for a removed property.
	WasRequired bool
	// Candidates are the places, other than To, whose names and types fit a property that is gone. The likeliest
	// comes first.
	Candidates []rule.Path
	// Leads are the siblings that may have absorbed a removed property, whatever their types.
	Leads []string
}

// A Kind says what happened to a property.
type Kind int

// The kinds of change.
const (
	nested Kind = iota // not a change, but a pair of types to look into

	Renamed  // it has another name in the same object
	MovedIn  // it is now inside an object
	MovedOut // it has left an object for the object's parent, or stands in the object's place
	Retyped  // it has another shape under the same name
	Removed  // it is gone, and no one heir stands out

	EnumRespelled // values changed their letter case
	EnumRemoved   // values are no longer allowed
	EnumRenamed   // values stay, but their constants or their enum have other names

	AddedRequired  // it is new, and required
	AddedReplacing // it is new, replaces the resource, and may have a default
	DefaultChanged // it has gained, changed or lost a default; it may be new
	MadeRequired
	MadeReplacing
	MadeSecret
	MadePlain // it is no longer secret

	Recursive // it holds a changed type that contains it, so no path reaches every change
	TooMany   // it has changes in more than [MostPlaces] places, which are not listed
)

// A Shape is a type as rule files name it.
type Shape string

// The shapes.
const (
	String Shape = "string"
	Number Shape = "number"
	Bool   Shape = "bool"
	List   Shape = "list"
	Object Shape = "object" // or a map
)

// A Sign is a reason to think that one thing has taken another's place. A higher one is stronger.
type Sign int

// The signs.
const (
	NoSign      Sign = iota
	RelatedName      // a sibling's name begins this one, or is the ID that this name may be part of
	NewSibling       // a sibling is new
	LikeName         // a new property has one word more or less
	SameField        // the name is found on the other side of an object's boundary
	SameText         // a new property has the same description
	SameOutputs      // a new resource or function has the same outputs
	SameWords        // a name has the same words, in any order
	SameName         // the plural, the singular or another spelling; for a token, the name in another module
	Notice           // the deprecation notice names it
	Alias            // the new schema has an alias
)

// A Caveat says why an existing value may not carry over.
type Caveat int

// The caveats. Those from OtherKind on rule out any conversion.
const (
	NoCaveat        Caveat = iota
	Converted              // the provider may convert it in its own way
	MayHoldSeveral         // a string that becomes a list may have been several values
	MayBeLonger            // a list that becomes one value may have more
	OnlyField              // nothing but its type relates it to an object's one property
	RenamedUpstream        // the name changed for more than its shape, so the provider may move it
	UnderCaveat            // it is inside a value that has a caveat

	OtherKind   // the two shapes have nothing in common
	MapOrObject // a map became an object with fixed properties, or the reverse
	MayHoldUnit // a string that becomes a number may have been such as "30s"
	SpreadList  // like the lists beside it, it is now spread over several objects
)

// Blocks reports whether the caveat rules out any conversion.
func (c Caveat) Blocks() bool { return c >= OtherKind }

func (c Caveat) isDoubt() bool { return c != NoCaveat && !c.Blocks() }

// A step is a change, or a pair of nested types that may hold some.
type step struct {
	Change
	inner typePair
}

// under returns the change with paths that start where those of an outer one end.
func (s step) under(outer step) step {
	s.Was = slices.Concat(outer.Was, s.Was)
	s.At = slices.Concat(outer.At, s.At)
	if s.To != nil {
		s.To = slices.Concat(outer.At, s.To)
	}
	s.Candidates = slices.Clone(s.Candidates)
	for i, candidate := range s.Candidates {
		s.Candidates[i] = slices.Concat(outer.At, candidate)
	}
	return s
}

// relyingOn passes on the doubts about an outer change, since the paths inside it rely on it.
func (s step) relyingOn(outer step) step {
	s.Guess = s.Guess || outer.Guess
	carriesValue := slices.Contains([]Kind{nested, Renamed, MovedIn, MovedOut, Retyped, EnumRespelled}, s.Kind)
	if outer.Caveat.isDoubt() && carriesValue && s.Caveat == NoCaveat {
		s.Caveat = UnderCaveat
	}
	return s
}

// withInside lists a change, and then the changes inside it.
func withInside(outer step, inside []step) []step {
	all := []step{outer}
	for _, s := range inside {
		all = append(all, s.relyingOn(outer))
	}
	return all
}
