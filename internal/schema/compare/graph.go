package compare

import (
	"slices"

	"github.com/stateshim/stateshim/internal/rule"
)

// MostPlaces is how many places inside one top-level property are listed. Real schemas have types that are reached
// in millions of ways.
const MostPlaces = 500

// deepest is the longest path that is followed.
const deepest = 100

// A typePair is a nested type in the old schema, and the one in its place in the new.
type typePair struct{ old, new string }

type comparedPair struct {
	steps  []step // relative to the type
	usedBy []*comparedPair
	// affected means that it, or a type in it, has a change.
	affected bool
	onPath   bool
}

// expand lists the changes between two objects with their whole paths, outer ones first. It compares each pair of
// nested types once, and then follows only the ways that lead to a change.
func (c *Comparison) expand(old, new object) []Change {
	top := c.compareObjects(old, new)
	c.explore(top)

	var all []Change
	for _, s := range top {
		s.Replaces = s.Replaces || replaces(new.properties[rootOf(s.At)])
		visits := 0
		found := c.follow(s, &visits)
		if visits > MostPlaces {
			found = []Change{{Kind: TooMany, Was: s.Was, At: s.At, Guess: s.Guess}}
		}
		all = append(all, found...)
	}
	return withoutExplainedRemovals(all)
}

// explore compares every pair that the steps lead to.
func (c *Comparison) explore(steps []step) {
	for queue := []*comparedPair{{steps: steps}}; len(queue) > 0; queue = queue[1:] {
		outer := queue[0]
		for _, s := range outer.steps {
			if s.Kind != nested {
				markAffected(outer)
				continue
			}
			inner := c.pairs[s.inner]
			if inner == nil {
				old := c.old.Types[s.inner.old].ObjectTypeSpec
				new := c.new.Types[s.inner.new].ObjectTypeSpec
				inner = &comparedPair{steps: c.compareObjects(objectOf(&old), objectOf(&new))}
				c.pairs[s.inner] = inner
				queue = append(queue, inner)
			}
			inner.usedBy = append(inner.usedBy, outer)
			if inner.affected {
				markAffected(outer)
			}
		}
	}
}

// markAffected marks a pair, and all that contain it.
func markAffected(pair *comparedPair) {
	for queue := []*comparedPair{pair}; len(queue) > 0; queue = queue[1:] {
		if !queue[0].affected {
			queue[0].affected = true
			queue = append(queue, queue[0].usedBy...)
		}
	}
}

// follow lists the changes that a step leads to. Its result is of no use once visits passes [MostPlaces].
func (c *Comparison) follow(s step, visits *int) []Change {
	inner := c.pairs[s.inner]
	if s.Kind == nested && !inner.affected {
		return nil
	}
	*visits++
	if *visits > MostPlaces {
		return nil
	}
	if s.Kind != nested {
		return []Change{s.Change}
	}
	if inner.onPath || len(s.At) > deepest {
		return []Change{{
			Kind: Recursive, Was: s.Was, At: s.At, Guess: s.Guess, OldToken: s.inner.old, NewToken: s.inner.new,
		}}
	}

	inner.onPath = true
	defer func() { inner.onPath = false }()
	var found []Change
	for _, local := range inner.steps {
		local.Replaces = local.Replaces || s.Replaces
		found = append(found, c.follow(local.relyingOn(s).under(s), visits)...)
	}
	return found
}

func rootOf(path rule.Path) string { return string(rule.Root(path)) }

// each is the path of a list's items or a map's values.
func each(path rule.Path) rule.Path { return child(path, rule.Wildcard) }

func child(path rule.Path, name string) rule.Path { return append(slices.Clip(path), name) }
