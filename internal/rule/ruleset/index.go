// Package ruleset merges rule sets and indexes them by resource type.
package ruleset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/migrate"
)

// An Index is one or more rule sets, merged in order.
type Index struct {
	Config rule.Chain
	// Entries has the types that are declared by name. [Index.Among] also gives those that a pattern matches.
	Entries  map[tokens.Type]*Entry
	patterns []*Entry // wider ones first
	renamed  map[tokens.Type]tokens.Type
}

// An Entry is what is declared for a resource type.
type Entry struct {
	Type      tokens.Type
	Rules     rule.Chain
	Inherited int // how many of the first rules are from patterns
	Formerly  []tokens.Type
	Identity  migrate.Identity
	Origin    string // file and line, for an entry from a file
}

// New validates and merges sets.
func New(sets ...migrate.Set) (*Index, error) {
	merged := migrate.Set{}
	if len(sets) == 1 {
		merged = sets[0]
	} else {
		merged.Resources = map[tokens.Type]migrate.Resource{}
		for _, set := range sets {
			if err := merge(&merged, set); err != nil {
				return nil, err
			}
		}
	}
	if err := merged.Validate(); err != nil {
		return nil, err
	}
	return Of(merged), nil
}

// Of indexes one set that is known to be valid, such as one from migrate.Parse.
func Of(merged migrate.Set) *Index {
	c := &Index{
		Config:  rule.ChainOf(merged.Config),
		Entries: make(map[tokens.Type]*Entry, len(merged.Resources)),
		renamed: map[tokens.Type]tokens.Type{},
	}
	patterns := rule.Patterns(maps.Keys(merged.Resources))
	own := func(token tokens.Type) rule.Chain { return rule.ChainOf(merged.Resources[token].Rules) }
	entry := func(token tokens.Type) *Entry {
		r := merged.Resources[token]
		inherited := rule.Inherited(patterns, token, own)
		return &Entry{
			Type: token, Rules: slices.Concat(inherited, own(token)), Inherited: len(inherited),
			Formerly: r.Formerly, Identity: r.Identity, Origin: r.Origin,
		}
	}
	for _, pattern := range patterns {
		c.patterns = append(c.patterns, entry(pattern))
	}
	for token, r := range merged.Resources {
		if !rule.IsPattern(token) {
			c.Entries[token] = entry(token)
		}
		for _, former := range r.Formerly {
			c.renamed[former] = token
		}
	}
	return c
}

func merge(into *migrate.Set, set migrate.Set) error {
	into.Config = append(into.Config, set.Config...)
	for token, r := range set.Resources {
		have := into.Resources[token]
		have.Rules, have.Origin = append(have.Rules, r.Rules...), cmp.Or(have.Origin, r.Origin)
		for _, former := range r.Formerly {
			if !slices.Contains(have.Formerly, former) {
				have.Formerly = append(have.Formerly, former)
			}
		}
		if a, b := have.Identity, r.Identity; b.None || len(b.Paths) > 0 {
			if (a.None || len(a.Paths) > 0) &&
				(a.None != b.None || a.IgnoreCase != b.IgnoreCase || !slices.Equal(a.Paths, b.Paths)) {
				return fmt.Errorf("%s has two different identities; remove one", token)
			}
			have.Identity = b
		}
		into.Resources[token] = have
	}
	return nil
}

// Lookup returns the entry for a type or a former type. An undeclared type has only the rules of its patterns.
func (c *Index) Lookup(token tokens.Type) Entry {
	if current, renamed := c.renamed[token]; renamed {
		token = current
	}
	if entry := c.Entries[token]; entry != nil {
		return *entry
	}
	if pattern := c.narrowest(token); pattern != nil {
		return Entry{Type: token, Rules: pattern.Rules, Inherited: len(pattern.Rules), Origin: pattern.Origin}
	}
	return Entry{Type: token}
}

// Only returns an index for one type, with more rules after the declared ones.
func (c *Index) Only(token tokens.Type, more rule.Chain) *Index {
	entry := c.Lookup(token)
	entry.Rules = slices.Concat(entry.Rules, more)
	return &Index{
		Entries: map[tokens.Type]*Entry{entry.Type: &entry}, renamed: map[tokens.Type]tokens.Type{token: entry.Type},
	}
}

// DropKeeps stops every rule from putting an old name into outputs. Inputs are still translated, so that a
// program that needs it can be told.
func (c *Index) DropKeeps() {
	for _, entry := range c.all() {
		for i := range entry.Rules {
			entry.Rules[i].Keep = min(entry.Rules[i].Keep, rule.KeepInput)
		}
	}
}

// IsEmpty reports whether nothing is declared.
func (c *Index) IsEmpty() bool { return len(c.Config)+len(c.Entries)+len(c.patterns) == 0 }

// Keeps reports whether any rule keeps an old name.
func (c *Index) Keeps() bool {
	for _, entry := range c.all() {
		if entry.Rules.Keeps() {
			return true
		}
	}
	return c.Config.Keeps()
}

// URN is a resource's URN with the type that the provider knows, which differs for a former type.
func (e Entry) URN(urn resource.URN) resource.URN {
	if !urn.IsValid() || urn.Type() == e.Type {
		return urn
	}
	parents := strings.TrimSuffix(strings.TrimSuffix(string(urn.QualifiedType()), string(urn.Type())), "$")
	return resource.NewURN(urn.Stack(), urn.Project(), tokens.Type(parents), e.Type, urn.Name())
}
