package ruleset

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/rule"
)

// Among yields the entry of each of a provider's types that is declared or that a pattern matches, in order.
func (c *Index) Among(types iter.Seq[tokens.Type]) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		var found []tokens.Type
		for token := range types {
			if _, former := c.renamed[token]; !former && (c.Entries[token] != nil || c.narrowest(token) != nil) {
				found = append(found, token)
			}
		}
		slices.Sort(found)
		for _, token := range found {
			if !yield(c.Lookup(token)) {
				return
			}
		}
	}
}

// narrowest returns the pattern that has all the rules that a type inherits; nil if none matches.
func (c *Index) narrowest(token tokens.Type) *Entry {
	for _, pattern := range slices.Backward(c.patterns) {
		if rule.Matches(pattern.Type, token) {
			return pattern
		}
	}
	return nil
}

// CheckPatterns refuses a pattern that matches none of a provider's types, and a rule of a pattern whose target
// none of its types has. find says why a type lacks a path.
func (c *Index) CheckPatterns(types iter.Seq[tokens.Type], find func(tokens.Type, rule.Path) error) error {
	for _, pattern := range c.patterns {
		matching := slices.DeleteFunc(slices.Collect(c.Among(types)), func(entry Entry) bool {
			return !rule.Matches(pattern.Type, entry.Type)
		})
		if len(matching) == 0 {
			return fmt.Errorf("%s: no resource in the provider's schema matches %s; correct the pattern",
				cmp.Or(pattern.Origin, "rules"), pattern.Type)
		}
		// A type's rules start with those of the pattern, so an index means the same rule in both.
		for i := pattern.Inherited; i < len(pattern.Rules); i++ {
			var first error
			if !slices.ContainsFunc(matching, func(entry Entry) bool {
				path, has := entry.Rules.Target(i)
				if !has {
					return true
				}
				err := find(entry.Type, path)
				first = cmp.Or(first, err)
				return err == nil
			}) {
				return fmt.Errorf("%s: `%s` fits no type that matches %s. In %s, %w",
					cmp.Or(pattern.Rules[i].Origin, "rules"), &pattern.Rules[i], pattern.Type, matching[0].Type, first)
			}
		}
	}
	return nil
}

// all lists the entries of types and of patterns.
func (c *Index) all() []*Entry {
	return slices.AppendSeq(slices.Clone(c.patterns), maps.Values(c.Entries))
}
