package derive

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/rule"
)

// An object is the properties of a resource's side, or of a nested type.
type object struct {
	properties map[string]schema.PropertySpec
	required   []string
}

func (o object) has(name string) bool {
	_, found := o.properties[name]
	return found
}

// A typePair is a nested type in the old schema, and the one in its place in the new.
type typePair struct{ old, new string }

// A graph compares each pair of nested types once, and then follows only the ways that lead to a change.
// Real schemas have types that recur, and types that are reached in millions of ways.
type graph struct {
	old, new *schema.PackageSpec
	pairs    map[typePair]*comparedPair

	oldMarksReplacements bool
}

type comparedPair struct {
	changes []change // relative to the type
	usedBy  []*comparedPair
	// affected means that it, or a type in it, has a change.
	affected bool
	onPath   bool
}

// explore compares every pair that the changes lead to.
func (g *graph) explore(changes []change) {
	root := &comparedPair{changes: changes}
	for queue := []*comparedPair{root}; len(queue) > 0; queue = queue[1:] {
		for _, c := range queue[0].changes {
			if c.kind != nested {
				affect(queue[0])
				continue
			}
			inner := g.pairs[c.inner]
			if inner == nil {
				old, new := g.old.Types[c.inner.old], g.new.Types[c.inner.new]
				inside := g.compareObjects(object{old.Properties, old.Required}, object{new.Properties, new.Required})
				inner = &comparedPair{changes: inside}
				g.pairs[c.inner], queue = inner, append(queue, inner)
			}
			if inner.usedBy = append(inner.usedBy, queue[0]); inner.affected {
				affect(queue[0])
			}
		}
	}
}

func affect(pair *comparedPair) {
	for stack := []*comparedPair{pair}; len(stack) > 0; {
		pair, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if !pair.affected {
			pair.affected, stack = true, append(stack, pair.usedBy...)
		}
	}
}

// Past these, a rule file is the wrong tool for one property.
const (
	mostPlaces = 500
	deepest    = 100
)

// expand lists the changes between two objects with their whole paths, outer ones first.
func (g *graph) expand(old, new object) []change {
	top := g.compareObjects(old, new)
	g.explore(top)
	var all []change
	for _, c := range top {
		c.replaces = c.replaces || replaces(new.properties[string(rule.Root(c.at))])
		visits := 0
		if found := g.follow(c, &visits); visits <= mostPlaces {
			all = append(all, found...)
		} else {
			all = append(all, change{kind: opaque, verdict: Undecided, was: c.was, at: c.at,
				what: fmt.Sprintf("has changes inside, in more than %d places; write a Go function", mostPlaces)})
		}
	}
	return all
}

func (g *graph) follow(c change, visits *int) []change {
	inner := g.pairs[c.inner]
	if c.kind == nested && !inner.affected {
		return nil
	}
	if *visits++; *visits > mostPlaces || c.kind != nested {
		return []change{c}
	}
	if inner.onPath || len(c.at) > deepest {
		return []change{{kind: opaque, verdict: Undecided, was: c.was, at: c.at,
			what: "holds " + c.inner.new + " again, to any depth, and paths cannot follow that; " +
				"repeat its rules, or write a Go function"}}
	}
	inner.onPath = true
	defer func() { inner.onPath = false }()
	var found []change
	for _, local := range inner.changes {
		local.replaces = local.replaces || c.replaces
		if c.verdict == Guess {
			local = local.afterGuess()
		}
		found = append(found, g.follow(local.under(c.was, c.at), visits)...)
	}
	return found
}

func (c change) under(was, at rule.Path) change {
	c.was, c.at = slices.Concat(was, c.was), slices.Concat(at, c.at)
	if c.to != nil {
		c.to = slices.Concat(at, c.to)
	}
	return c
}
