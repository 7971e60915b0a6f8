package facts

import (
	"maps"
	"slices"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/compare"
)

// declare adds a rule, which overrides what the schemas suggest for its place.
func (root *Node) declare(r rule.Rule) {
	if !slices.Contains(programRules, r.Kind) {
		return
	}
	n := root.find(r.Path)
	n.Manual = nil
	n.Inferred = false
	n.Dead = r.Kind == rule.Drop
	isFollowed := !slices.ContainsFunc(r.When, isAboutValues)
	switch r.Kind {
	case rule.Rename:
		isFollowed = isFollowed && n.moveTo(r.Path, r.To)
	case rule.Wrap:
		n.Wrap = true
	case rule.Unwrap:
		n.Unwrap = true
	case rule.Convert:
		n.Convert = compare.Shape(r.Type)
	case rule.Enum:
		for _, v := range r.Values {
			n.respell(v, v)
		}
	case rule.KeyBy, rule.Keys, rule.Split:
		isFollowed = false
	}
	if !isFollowed {
		n.Manual = &Manual{Rule: &r}
	}
}

// programRules are those that change how a program gives a value. The others mend only what is stored.
var programRules = []rule.Kind{
	rule.Rename, rule.Wrap, rule.Unwrap, rule.Convert, rule.Enum, rule.Drop, rule.KeyBy, rule.Keys, rule.Split,
}

// isAboutValues leaves out the conditions that only tell old state from new.
func isAboutValues(c rule.Condition) bool {
	return !slices.Contains([]rule.Test{rule.Is, rule.Has, rule.Missing, rule.AtVersion}, c.Test)
}

// find returns the node for a rule's path, which may have the names and shapes that earlier changes give.
func (root *Node) find(path rule.Path) *Node {
	n := root
	for len(path) > 0 {
		name, isName := path[0].(string)
		isElement := !isName || name == rule.Wildcard
		switch moved := n.movedTo(path); {
		case isElement && n.Wrap:
			path = path[1:]
		case !isElement && n.Unwrap:
			n = n.at(rule.Path{rule.Wildcard})
		case moved != nil:
			n = moved
			path = path[len(moved.To):]
		default:
			n = n.at(path[:1])
			path = path[1:]
		}
	}
	return n
}

// movedTo finds the field that has moved to the start of a path.
func (n *Node) movedTo(path rule.Path) *Node {
	for _, name := range slices.Sorted(maps.Keys(n.Inner)) {
		child := n.Inner[name]
		var to rule.Path
		for _, step := range child.To {
			to = append(to, step)
		}
		if to != nil && child.Manual == nil && len(path) >= len(to) && slices.Equal(path[:len(to)], to) {
			return child
		}
	}
	return nil
}
