package ruletext_test

import (
	"math/rand/v2"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruletext"
	"github.com/stateshim/stateshim/migrate"
)

var awkward = []string{"a", "null", "True", "no", "1", "1e3", "a b", "a.b", "it's", "#", "{x}", "x: y", "é", "- a", "a,b"}

type dealer struct{ *rand.Rand }

func (d dealer) word() string { return awkward[d.IntN(len(awkward))] }

func (d dealer) path(root string) string { return resource.PropertyPath{root, d.word()}.String() }

func (d dealer) constant() resource.PropertyValue {
	return resource.NewPropertyValue([]any{
		d.word(), "two\nlines", "", false, 0.5, []any{}, map[string]any{d.word(): []any{1.0, d.word()}},
	}[d.IntN(7)])
}

func (d dealer) rule() migrate.Rule {
	at := d.path("at")
	all := []migrate.Rule{
		migrate.Rename(at, d.path("to")), migrate.Rename("at[*].a", "at[*].b").Keep(), migrate.Rename(at, "to").KeepInput(),
		migrate.Wrap(at).OnlyInputs(), migrate.Unwrap(at), migrate.Keys(at), migrate.Drop(at).OnlyOutputs(),
		migrate.KeyBy(at, d.word()), migrate.Convert(at, migrate.Bool), migrate.Split(at, d.word()),
		migrate.Enum(at, d.word(), "other"), migrate.Rewrite(at, `(\w+)'`, "${1}"+d.word()),
		migrate.Default(at, migrate.Value(d.constant())), migrate.Overwrite(at, migrate.From(d.path("from"))),
		migrate.SchemaVersion(d.IntN(3)), migrate.Refresh(),
	}
	conditions := []migrate.Condition{
		migrate.Has(d.path("a")), migrate.Has(d.path("b")), migrate.Missing(at), migrate.Empty(at),
		migrate.Is(at, migrate.List), migrate.Equals(d.path("a"), d.constant()), migrate.Equals(d.path("b"), d.constant()),
		migrate.AtSchemaVersion(1),
	}
	first := d.IntN(len(conditions))
	return all[d.IntN(len(all))].When(conditions[first : first+1+d.IntN(len(conditions)-first)]...)
}

func TestARuleReadsBackAsItWas(t *testing.T) {
	d := dealer{rand.New(rand.NewPCG(1, 0))}
	for range 2000 {
		want := rule.ChainOf([]migrate.Rule{d.rule()})[0]
		text := ruletext.Item(want)
		set, err := migrate.Parse("file", []byte("version: 1\nresources:\n  a:index:R:\n    rules:\n      - "+text+"\n"))
		require.NoError(t, err, text)
		got := rule.ChainOf(set.Resources["a:index:R"].Rules)[0]
		got.Origin = ""
		require.Equal(t, want, got, text)
	}
}
