package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// A Fate is what has become of a resource type or a function of the old schema.
type Fate struct {
	// Kept means that the new schema has its token. It may have successors all the same.
	Kept bool
	// Deprecation is its notice in the new schema, or else in the old.
	Deprecation string
	// Successors all have the same sign, which is the strongest that was found.
	Successors []Successor
}

// A Successor is a resource type or function of the new schema that may take an old one's place.
type Successor struct {
	Token string
	Sign  Sign
	// Guess is false only for an alias, and then not if the old schema had both types with different outputs.
	Guess bool
	// Contested means that another successor fits as well.
	Contested bool
	// IsNew means that the old schema lacks the token.
	IsNew bool
}

// ResourceFate says what has become of a resource type.
func (c *Comparison) ResourceFate(token string) Fate {
	if c.resources == nil {
		c.resources = newCatalog(resourceEntries(c.old), resourceEntries(c.new))
	}
	return c.fate(c.resources, token)
}

// FunctionFate says what has become of a function. Schemas have no aliases for functions, so each successor is a guess.
func (c *Comparison) FunctionFate(token string) Fate {
	if c.functions == nil {
		c.functions = newCatalog(functionEntries(c.old), functionEntries(c.new))
	}
	return c.fate(c.functions, token)
}

func (c *Comparison) fate(among *catalog, token string) Fate {
	before := among.old[token]
	after, kept := among.new[token]
	fate := Fate{Kept: kept, Deprecation: cmp.Or(after.deprecation, before.deprecation)}

	sign, tokens := c.successors(among, token, fate)
	for _, successor := range tokens {
		earlier, existed := among.old[successor]
		wereDistinct := existed && !sameNames(before.outputs, earlier.outputs)
		fate.Successors = append(fate.Successors, Successor{
			Token:     successor,
			Sign:      sign,
			Guess:     sign != Alias || wereDistinct,
			Contested: len(tokens) > 1,
			IsNew:     !existed,
		})
	}
	return fate
}

func (c *Comparison) successors(among *catalog, token string, fate Fate) (Sign, []string) {
	aliased := slices.Clone(among.byAlias[token])
	if fate.Kept && !c.forPrograms {
		// State could already cross an alias that the old schema had.
		aliased = slices.DeleteFunc(aliased, func(other string) bool {
			return slices.Contains(among.old[other].aliases, token)
		})
	}
	if len(aliased) > 0 {
		return Alias, aliased
	}
	if c.forPrograms {
		if named := among.namedIn(fate.Deprecation, token); len(named) > 0 {
			return Notice, named
		}
	}
	if fate.Kept {
		return NoSign, nil
	}
	return among.lookalikes(token)
}

func sameNames(a, b map[string]schema.PropertySpec) bool {
	return maps.EqualFunc(a, b, func(_, _ schema.PropertySpec) bool { return true })
}
