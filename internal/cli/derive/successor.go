package derive

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// followType adds the findings for a resource type of the old schema.
func (c *Comparison) followType(g *graph, token string, successors []string) {
	if _, kept := c.new.Resources[token]; kept {
		c.compareResource(g, token, token)
		for _, successor := range successors {
			c.followAlias(g, token, successor)
		}
		return
	}
	gone := Finding{
		Type: token, Verdict: Undecided,
		Change: "the type was removed; stacks that have it must stay on the old version, or delete it first",
	}
	switch {
	case len(successors) == 1 && !c.wereDistinct(token, successors[0]):
		c.add(token, Finding{Type: successors[0], Formerly: token, Verdict: Certain, Change: "was " + token})
		c.compareResource(g, token, successors[0])
		return
	case len(successors) == 1:
		gone.Change = "the type was removed; " + successors[0] + " has its alias, but the two types differed, " +
			"so its upgraders may misread the state"
	case len(successors) > 1:
		gone.Change = "the type was removed, and several have its alias: " + someOf(successors)
	default:
		if successor, evidence := c.guessSuccessor(token); successor != "" {
			gone = Finding{
				Type: successor, Formerly: token, Verdict: Guess, Change: "may have been " + token,
				Evidence: evidence + "; it also needs an alias in the schema",
			}
		}
	}
	c.add(token, gone)
}

// wereDistinct reports whether the old schema had both types, and not as two names for one.
func (c *Comparison) wereDistinct(token, successor string) bool {
	other, existed := c.old.Resources[successor]
	anyValue := func(_, _ schema.PropertySpec) bool { return true }
	return existed && !maps.EqualFunc(c.old.Resources[token].Properties, other.Properties, anyValue)
}

// followAlias reports a new alias to a type that stays. A program that switches gives its state to the successor.
func (c *Comparison) followAlias(g *graph, token, successor string) {
	before, existed := c.old.Resources[successor]
	if slices.ContainsFunc(before.Aliases, func(alias schema.AliasSpec) bool { return alias.Type == token }) {
		return
	}
	c.add(token, Finding{
		Type: token, Verdict: Undecided, Impact: Minor,
		Change: "the type stays, but " + successor + " has its alias; a program that switches needs that type's rules",
	})
	if !existed {
		c.compareResource(g, token, successor)
	}
}

// successors maps each token to the other types that have an alias for it in the new schema.
func (c *Comparison) successors() map[string][]string {
	found := map[string][]string{}
	for _, token := range slices.Sorted(maps.Keys(c.new.Resources)) {
		for _, alias := range c.new.Resources[token].Aliases {
			if alias.Type != token && !slices.Contains(found[alias.Type], token) {
				found[alias.Type] = append(found[alias.Type], token)
			}
		}
	}
	return found
}

// guessSuccessor looks among the new types for the one with the same name, or else the same outputs.
func (c *Comparison) guessSuccessor(token string) (successor, evidence string) {
	if c.added == nil {
		c.added = map[string][]string{}
		for added, res := range c.new.Resources {
			if _, had := c.old.Resources[added]; !had {
				for _, trait := range traits(added, res) {
					c.added[trait] = append(c.added[trait], added)
				}
			}
		}
	}
	for i, trait := range traits(token, c.old.Resources[token]) {
		if candidates := c.added[trait]; len(candidates) == 1 {
			return candidates[0], "it is the only new type with " + []string{"that name", "the same outputs"}[i]
		}
	}
	return "", ""
}

func traits(token string, res schema.ResourceSpec) []string {
	found := []string{"name " + strings.ToLower(token[strings.LastIndex(token, ":")+1:])}
	if len(res.Properties) > 1 {
		found = append(found, fmt.Sprint("outputs ", slices.Sorted(maps.Keys(res.Properties))))
	}
	return found
}
