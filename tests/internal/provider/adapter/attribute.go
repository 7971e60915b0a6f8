package adapter

import "maps"

// A Kind is the type of an attribute.
type Kind int

// The kinds.
const (
	Text Kind = iota
	Integer
	Decimal
	Boolean
	// These hold values like [Attribute.Element].
	List
	Set
	Map
	// These hold objects like [Attribute.Block].
	Blocks
	BlockSet
	// These are nested attributes on the Plugin Framework, and blocks on SDKv2.
	ObjectList
	ObjectSet
	// Only the Plugin Framework has these.
	ObjectMap
	Dynamic
)

// An Attribute is by default an optional string.
type Attribute struct {
	Kind                                    Kind
	Required, Computed, ForceNew, Sensitive bool
	// Overridable lets the program set a computed attribute.
	Overridable bool
	// Stable has the Plugin Framework plan the prior value of a computed attribute, even though it is ForceNew.
	Stable bool
	// Element is a string if it is nil.
	Element  *Attribute
	Block    Attributes
	MaxItems int
	Default  any
	Validate func(string) error
	// BlamesResource has the Plugin Framework report Validate's error without the attribute's path.
	BlamesResource bool
}

func (a Attribute) optional() bool { return !a.Required && (!a.Computed || a.Overridable) }

func (a Attribute) element() Attribute {
	if a.Element == nil {
		return Attribute{}
	}
	return *a.Element
}

// Attributes are a schema.
type Attributes map[string]Attribute

// With returns a copy that has more, or other, attributes.
func (all Attributes) With(more Attributes) Attributes {
	joined := Attributes{}
	maps.Copy(joined, all)
	maps.Copy(joined, more)
	return joined
}
