package facts

import (
	"maps"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/compare"
)

// A Node says what becomes of one place in the old schema. A nil node, like the zero value, changes nothing.
type Node struct {
	// Path is the place.
	Path rule.Path
	// Inner has the places inside it that change, by their old names. [rule.Wildcard] stands for each element.
	Inner map[string]*Node

	// To is its new name within the same object, or nil. A longer one leads into further objects.
	To []string
	// Wrap means that its value becomes the only item of a list, and Unwrap the reverse.
	Wrap, Unwrap bool
	// Convert is the new type of a string, a number or a bool.
	Convert compare.Shape
	// Constants has the new spelling of values, by the old one in lower case. Refused has those that are gone.
	Constants map[string]string
	Refused   []string
	// TakesJSON is set for config that was a list or an object, and so may be given as JSON in a string.
	TakesJSON bool
	// Dead means that the provider has no more use for the input.
	Dead bool
	// Inferred means that the edit rests on a guess, for which no rival fits.
	Inferred bool

	// Manual is set for a change that only a person can make.
	Manual *Manual
	// Wanted has the fields of this object that a program must now give.
	Wanted []Wanted
}

// A Manual is a change in the schema, or else a declared rule.
type Manual struct {
	Change compare.Change
	// SplitInto is a resource type that is named for the property.
	SplitInto string
	Rule      *rule.Rule
}

// A Wanted is a field that is now required, or whose default changes.
type Wanted struct {
	// Name is the old one, if it has one.
	Name   string
	Change compare.Change
}

// Child finds the node for a field, under the schema's name or the SDK's.
func (n *Node) Child(name string, spell func(string) string) *Node {
	if n == nil {
		return nil
	}
	if child := n.Inner[name]; child != nil {
		return child
	}
	for own, child := range n.Inner {
		if own != rule.Wildcard && spell(own) == name {
			return child
		}
	}
	return n.Element()
}

// Element is the node for the items of a list or the values of a map.
func (n *Node) Element() *Node {
	if n == nil {
		return nil
	}
	return n.Inner[rule.Wildcard]
}

// Name is the last step of its path.
func (n *Node) Name() string {
	name, _ := n.Path[len(n.Path)-1].(string)
	return name
}

// Place is its name within its object, whether or not that changes.
func (n *Node) Place() []string {
	if n.To != nil {
		return n.To
	}
	return []string{n.Name()}
}

// Changes reports whether the place itself gets another name, shape or type.
func (n *Node) Changes() bool {
	return n != nil && (n.To != nil || n.Wrap || n.Unwrap || n.Dead || n.Manual != nil || n.Convert != "")
}

// Changed lists the places inside it that change, in order.
func (n *Node) Changed() (all []*Node) {
	if n == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(n.Inner)) {
		child := n.Inner[name]
		if child.Changes() {
			all = append(all, child)
		}
		all = append(all, child.Changed()...)
	}
	return all
}

// at returns the node for an old path, and makes it if need be.
func (n *Node) at(path rule.Path) *Node {
	for _, step := range path {
		name, isName := step.(string)
		if !isName {
			name = rule.Wildcard
		}
		if n.Inner[name] == nil {
			if n.Inner == nil {
				n.Inner = map[string]*Node{}
			}
			n.Inner[name] = &Node{Path: append(slices.Clip(n.Path), name)}
		}
		n = n.Inner[name]
	}
	return n
}

// moveTo takes the whole paths from before and after the move. It is false unless the value stays within its object.
func (n *Node) moveTo(from, to rule.Path) bool {
	depth := len(from) - 1
	if len(to) <= depth || !slices.Equal(from[:depth], to[:depth]) {
		return false
	}
	var names []string
	for _, step := range to[depth:] {
		name, isName := step.(string)
		if !isName || name == rule.Wildcard {
			return false
		}
		names = append(names, name)
	}
	n.To = names
	return true
}

func (n *Node) respell(old, now string) {
	if n.Constants == nil {
		n.Constants = map[string]string{}
	}
	n.Constants[strings.ToLower(old)] = now
}
