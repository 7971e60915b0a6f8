package migrate_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/value/testprops"
	m "github.com/stateshim/stateshim/migrate"
)

// generator makes states and rules from few names, so that they meet often. Every string under a
// secret mark starts with "secret", and no other does.
type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) key() string { return pick(g, "a", "b", "c") }

func (g generator) value(depth int, secret bool) resource.PropertyValue {
	switch kind := g.IntN(4 + 5*min(depth, 1)); kind {
	case 0:
		return pick(g, resource.NewNullProperty(), resource.NewProperty(7.0), resource.NewProperty(true), resource.NewProperty(""))
	case 1:
		return resource.MakeComputed(resource.NewProperty(""))
	case 2, 3:
		if secret {
			return resource.NewProperty(fmt.Sprintf("secret%d,secret", g.IntN(100)))
		}
		return resource.NewProperty(pick(g, "x", "X", "x,y", "12"))
	case 4:
		return resource.MakeSecret(g.value(depth-1, true))
	case 5, 6:
		items := []resource.PropertyValue{}
		for range g.IntN(3) {
			items = append(items, g.value(depth-1, secret))
		}
		return resource.NewProperty(items)
	default:
		return resource.NewProperty(g.object(depth-1, secret))
	}
}

func (g generator) object(depth int, secret bool) resource.PropertyMap {
	object := resource.PropertyMap{}
	for range 1 + g.IntN(3) {
		object[resource.PropertyKey(g.key())] = g.value(depth, secret)
	}
	return object
}

// rule also reports whether it may discard a value.
func (g generator) rule() (r m.Rule, discards bool) {
	prefix := pick(g, "", "", "", g.key()+".", g.key()+"[*].")
	path := func() string { return prefix + g.key() + pick(g, "", "", "", "."+g.key()) }
	switch g.IntN(12) {
	case 0, 1, 2:
		return m.Rename(path(), path()), true
	case 3:
		return m.Wrap(path()), false
	case 4:
		return m.Unwrap(path()), false
	case 5:
		return m.Convert(path(), pick(g, m.String, m.Number, m.Bool)), false
	case 6:
		return m.Split(path(), ","), false
	case 7:
		return pick(g, m.Enum(path(), "x"), m.Rewrite(path(), `\w[^/]*`, "/$0")), false
	case 8:
		return m.Default(path(), pick(g, text("x"), m.From(path()), m.Template("/{"+path()+"}"))), false
	case 9:
		return m.Overwrite(path(), m.From(path())).When(m.Is(path(), m.String)), true
	case 10:
		return m.Rename(path(), path()).When(m.Is(path(), m.String)), true
	default:
		return m.Drop(path()), true
	}
}

// census counts the unknowns in v, and the secret strings that no mark covers.
func census(v resource.PropertyValue, marked bool) (unknowns, exposed int) {
	var children []resource.PropertyValue
	switch inner := v.V.(type) {
	case resource.Computed:
		return 1, 0
	case string:
		if !marked && strings.Contains(inner, "secret") {
			return 0, 1
		}
	case *resource.Secret:
		return census(inner.Element, true)
	case []resource.PropertyValue:
		children = inner
	case resource.PropertyMap:
		for _, child := range inner {
			children = append(children, child)
		}
	}
	for _, child := range children {
		u, e := census(child, marked)
		unknowns, exposed = unknowns+u, exposed+e
	}
	return unknowns, exposed
}

func TestPropertiesOfAnyRules(t *testing.T) {
	t.Parallel()
	changed := 0
	for seed := range uint64(20_000) {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		var declared m.Resource
		discards := g.IntN(4) == 0
		if discards {
			declared.Rules = rules{m.Rename("old", "new").Keep(), pick(g, m.Wrap("new"), m.Unwrap("new"), m.Split("new", ","), m.Rename("new.a", "new.d"))}
		}
		for range 1 + g.IntN(3) {
			r, lossy := g.rule()
			declared.Rules, discards = append(declared.Rules, r), discards || lossy
		}
		stored := g.object(3, false)
		stored["old"] = g.value(2, false)
		stored["unnamed"] = g.value(3, false)
		snapshot := value.Clone(stored)
		about := fmt.Sprintf("seed %d: %v on %s", seed, declared.Rules, testprops.Format(stored))

		once, err := declared.Apply(m.State{Inputs: stored, Outputs: stored})
		require.Equal(t, snapshot, stored, "the argument changed; %s", about)
		if err != nil {
			require.NotContains(t, err.Error(), "secret", about)
			continue
		}
		twice, err := declared.Apply(once)
		require.NoError(t, err, about)
		require.Equal(t, once.Inputs, twice.Inputs, "twice differs from once; %s", about)
		require.Empty(t, value.ChangedKeys(once.Outputs, twice.Outputs), "twice differs from once; %s", about)

		before, _ := census(resource.NewProperty(stored), false)
		for _, result := range []resource.PropertyMap{once.Inputs, once.Outputs} {
			unknowns, exposed := census(resource.NewProperty(result), false)
			require.Zero(t, exposed, "a secret lost its mark; %s", about)
			require.True(t, discards || unknowns >= before, "an unknown became known; %s", about)
			require.Equal(t, stored["unnamed"], result["unnamed"], about)
		}
		if !once.Outputs.DeepEquals(stored) {
			changed++
		}
	}
	require.Greater(t, changed, 2000, "too few rules met their values to prove anything")
}
