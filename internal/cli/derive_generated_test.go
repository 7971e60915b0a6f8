package cli

import (
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/migrate"
)

var guessedRule = regexp.MustCompile(`(?m)^( +)# (- .*)$`)

// withGuesses makes the guessed rules of a derived file active.
func withGuesses(file string) string { return guessedRule.ReplaceAllString(file, "$1$2") }

// A stateMaker makes values that a schema allows.
type stateMaker struct {
	*rand.Rand
	spec *schema.PackageSpec
	// tame values are what guesses assume: every property is set, lists have one item, and scalars convert.
	tame bool
}

func (m stateMaker) object(properties map[string]schema.PropertySpec, depth int) tree {
	made := tree{}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if depth > 0 && (m.tame || m.IntN(5) > 0) {
			made[name] = m.value(properties[name].TypeSpec, depth-1)
		}
	}
	return made
}

func (m stateMaker) value(t schema.TypeSpec, depth int) any {
	oneOf := func(values ...any) any {
		if m.tame {
			return values[0]
		}
		return values[m.IntN(len(values))]
	}
	_, named, isNamed := pschema.Referenced(m.spec, t)
	switch kind := pschema.TypeOf(m.spec, t); {
	case len(named.Enum) > 0:
		return named.Enum[m.IntN(len(named.Enum))].Value
	case kind == "list":
		items := []any{}
		for size, _ := oneOf(1, 0, 2).(int); len(items) < size && t.Items != nil; {
			items = append(items, m.value(*t.Items, depth))
		}
		return items
	case kind == "object" && isNamed:
		return m.object(named.Properties, depth)
	case kind == "object" && t.AdditionalProperties != nil:
		return tree{"key": m.value(*t.AdditionalProperties, depth)}
	case kind == "object":
		return tree{}
	case kind == "number":
		return oneOf(1, 0, 2.5, 1e17)
	case kind == "bool":
		return oneOf(true, false)
	}
	return oneOf("1", "", "a,b", "30s")
}

func parsedSchema(t *testing.T, path string) *schema.PackageSpec {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	spec, err := pschema.Parse(text)
	require.NoError(t, err)
	return spec
}

// runOnGeneratedStates runs a derived file on states of the old schema. Active rules never fail. Guesses work on
// tame states, and refuse any other only with an explanation. A second run changes nothing.
func runOnGeneratedStates(t *testing.T, oldPath, newPath, file string) {
	t.Helper()
	old, aliasedBy := parsedSchema(t, oldPath), map[string][]string{}
	for token, res := range parsedSchema(t, newPath).Resources {
		for _, alias := range res.Aliases {
			if _, existed := old.Resources[token]; !existed {
				aliasedBy[alias.Type] = append(aliasedBy[alias.Type], token)
			}
		}
	}
	for guessing, file := range map[bool]string{false: file, true: withGuesses(file)} {
		set, err := migrate.Parse("derived", []byte(file))
		require.NoError(t, err)
		rules, err := ruleset.New(set)
		require.NoError(t, err)
		try := func(what string, chain rule.Chain, side rule.Side, properties map[string]schema.PropertySpec) {
			const depth = 7
			for seed := range uint64(min(8, 8*len(chain))) {
				maker := stateMaker{rand.New(rand.NewPCG(seed, 0)), old, seed == 0}
				state := resource.NewPropertyMapFromMap(maker.object(properties, depth))
				result, err := chain.Apply(side, state, rule.Context{})
				if err != nil && guessing && !maker.tame {
					require.Regexp(t, "and now holds one|cannot become a", err.Error(), what)
					continue
				}
				require.NoError(t, err, "%s, seed %d", what, seed)
				again, err := chain.Apply(side, result.Properties, rule.Context{})
				require.NoError(t, err, what)
				require.Empty(t, again.Changes, what)
			}
		}
		try("config", rules.Config, rule.Inputs, old.Provider.InputProperties)
		for token, res := range old.Resources {
			// A new type with its alias gets its state too.
			for _, target := range append(aliasedBy[token], token) {
				chain := rules.Lookup(tokens.Type(target)).Rules
				try(target, chain, rule.Inputs, res.InputProperties)
				try(target, chain, rule.Outputs, res.Properties)
			}
		}
	}
}
