package migrate_test

import (
	"errors"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/value/testprops"
	m "github.com/stateshim/stateshim/migrate"
)

type (
	rules     = []m.Rule
	resources = map[tokens.Type]m.Resource
)

func requireProps(t *testing.T, want string, got resource.PropertyMap) {
	t.Helper()
	require.JSONEq(t, testprops.Format(testprops.Parse(want)), testprops.Format(got))
}

func text(s string) m.Source { return m.Value(resource.NewProperty(s)) }

func TestRules(t *testing.T) {
	t.Parallel()
	upper := m.Func("move a", func(p resource.PropertyMap) (resource.PropertyMap, error) {
		if v, has := p["a"]; has {
			p["b"] = resource.NewProperty("x-" + v.StringValue())
			delete(p, "a")
		}
		return p, nil
	})
	for _, c := range []struct {
		why      string
		rules    rules
		from, to string
	}{
		{"rename follows wildcards in lists", rules{m.Rename("l[*].a", "l[*].b")}, `{'l':[{'a':1},{'b':2},{}]}`, `{'l':[{'b':1},{'b':2},{}]}`},
		{"a wildcard skips the bridge's keys", rules{m.Wrap("m[*]")}, `{'m':{'k':1,'__defaults':2}}`, `{'m':{'k':[1],'__defaults':2}}`},
		{"any other key is data", rules{m.Wrap("m[*]")}, `{'m':{'__x':2}}`, `{'m':{'__x':[2]}}`},
		{
			"an element moves into itself, and the others stay where they are",
			rules{m.Rename("p[*]", "p[*].id").When(m.Is("p[*]", m.String))},
			`{'p':['p1',{'id':'q'},'p3',{'id':'z'}]}`, `{'p':[{'id':'p1'},{'id':'q'},{'id':'p3'},{'id':'z'}]}`,
		},
		{"so does the only one", rules{m.Rename("p[*]", "p[*].id").When(m.Is("p[*]", m.String))}, `{'p':['p1']}`, `{'p':[{'id':'p1'}]}`},
		{
			"an element moves into a later one", rules{m.Rename("p[0]", "p[1].first").When(m.Is("p[0]", m.String))},
			`{'p':['a',{'n':1},{'n':2}]}`, `{'p':[{'n':1,'first':'a'},{'n':2}]}`,
		},
		{"a key may hold a dot", rules{m.Rename(`m["x.y"]`, "z")}, `{'m':{'x.y':1}}`, `{'m':{},'z':1}`},
		{"a value at the new name wins", rules{m.Rename("a", "b")}, `{'a':1,'b':2}`, `{'b':2}`},
		{"an empty value at the new name does not", rules{m.Rename("a", "b")}, `{'a':'x','b':''}`, `{'b':'x'}`},
		{"the winner is secret if the loser was", rules{m.Rename("a", "b")}, `{'a':{'$secret':'s'},'b':'s'}`, `{'b':{'$secret':'s'}}`},
		{"a value that leaves a secret stays secret", rules{m.Rename("o.a", "b")}, `{'o':{'$secret':{'a':1}}}`, `{'o':{'$secret':{}},'b':{'$secret':1}}`},
		{"a value replaces its parent", rules{m.Rename("p.id", "p")}, `{'p':{'id':'x'}}`, `{'p':'x'}`},
		{"a null makes no object", rules{m.Rename("a", "o.a")}, `{'a':null}`, `{}`},
		{"an unknown moves, and is not wrapped", rules{m.Rename("a", "b"), m.Wrap("b")}, `{'a':'$unknown'}`, `{'b':'$unknown'}`},
		{"a default stays a default in an object", rules{m.Rename("a", "o.b")}, `{'a':1,'__defaults':['a']}`, `{'o':{'b':1,'__defaults':['b']},'__defaults':[]}`},
		{"wrap leaves null", rules{m.Wrap("a")}, `{'a':null}`, `{'a':null}`},
		{"wrap keeps the mark outside", rules{m.Wrap("a")}, `{'a':{'$secret':1}}`, `{'a':{'$secret':[1]}}`},
		{"unwrap removes several empty lists from a list", rules{m.Unwrap("l[*]")}, `{'l':[[],[1],[],[2]]}`, `{'l':[1,2]}`},
		{"convert writes plain decimals", rules{m.Convert("a", m.String), m.Convert("b", m.String)}, `{'a':1e15,'b':1e-7}`, `{'a':'1000000000000000','b':'0.0000001'}`},
		{"convert makes an empty string null", rules{m.Convert("a", m.Number), m.Convert("b", m.Bool)}, `{'a':'','b':'true'}`, `{'a':null,'b':true}`},
		{"split", rules{m.Split("a", ","), m.Split("b", ",")}, `{'a':{'$secret':'x,y'},'b':''}`, `{'a':{'$secret':['x','y']},'b':[]}`},
		{"enum changes only the case", rules{m.Enum("l[*]", "Hot")}, `{'l':['HOT','cold',1]}`, `{'l':['Hot','cold',1]}`},
		{"rewrite matches whole strings", rules{m.Rewrite("l[*]", `a|(\d+)`, "/n/$1")}, `{'l':['12','x12','ab']}`, `{'l':['/n/12','x12','ab']}`},
		{"default needs the parent", rules{m.Default("o.a", text("x")), m.Default("p.a", text("x"))}, `{'o':{'a':null}}`, `{'o':{'a':'x'}}`},
		{"default copies within each element", rules{m.Default("l[*].b", m.From("l[*].a"))}, `{'l':[{'a':{'$secret':1}},{}]}`, `{'l':[{'a':{'$secret':1},'b':{'$secret':1}},{}]}`},
		{
			"a template takes segments, and is as secret as its parts",
			rules{m.Default("p", m.Template("/g/{id:2}/s/{name}"))},
			`{'id':'/groups/g1/x','name':{'$secret':'n'}}`, `{'id':'/groups/g1/x','name':{'$secret':'n'},'p':{'$secret':'/g/g1/s/n'}}`,
		},
		{
			"conditions bind to the same element",
			rules{m.Overwrite("l[*].a", text("new")).When(m.Equals("l[*].a", resource.NewProperty("old")))},
			`{'l':[{'a':'old'},{'a':'other'}]}`, `{'l':[{'a':'new'},{'a':'other'}]}`,
		},
		{"all conditions must hold", rules{m.Drop("a").When(m.Has("b"), m.Empty("a")), m.Drop("b").When(m.Missing("b"))}, `{'a':[],'b':1}`, `{'b':1}`},
		{"a rule for inputs leaves outputs", rules{m.Drop("a").OnlyInputs()}, `{'a':1}`, `{'a':1}`},
		{
			"relabelling keeps the other metadata",
			rules{m.SchemaVersion(0).When(m.AtSchemaVersion(3))},
			`{"__meta":"{\"schema_version\":\"3\",\"t\":{\"create\":600000000000}}"}`, `{"__meta":"{\"schema_version\":\"0\",\"t\":{\"create\":600000000000}}"}`,
		},
		{"a function's copy of a secret is secret", rules{upper}, `{'a':{'$secret':'hunter2'},'c':1}`, `{'b':{'$secret':'x-hunter2'},'c':1}`},
		{"a kept name shows the first of a longer list", rules{m.Rename("a", "as").Keep(), m.Wrap("as")}, `{'a':0,'as':[1,2]}`, `{'a':1,'as':[1,2]}`},
		{
			"a kept name keeps its old inner names and types",
			rules{m.Rename("a", "as").Keep(), m.Wrap("as"), m.Rename("as[*].x", "as[*].y"), m.Convert("as[*].y", m.String)},
			`{'a':{'x':1}}`, `{'a':{'x':1},'as':[{'y':'1'}]}`,
		},
		{"a kept name follows its parent", rules{m.Rename("o.a", "o.b").Keep(), m.Wrap("o")}, `{'o':{'a':1}}`, `{'o':[{'a':1,'b':1}]}`},
		{"a name kept as an input is no output", rules{m.Rename("a", "b").KeepInput()}, `{'a':1}`, `{'b':1}`},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			got, err := m.Resource{Rules: c.rules}.Apply(m.State{Outputs: testprops.Parse(c.from)})
			require.NoError(t, err)
			requireProps(t, c.to, got.Outputs)
		})
	}
}

func TestRewriteOfIDChangesTheResourceID(t *testing.T) {
	t.Parallel()
	got, err := m.Resource{Rules: rules{m.Rewrite("id", `\w+`, "/p/$0")}}.Apply(m.State{ID: "a", Outputs: testprops.Parse(`{'id':'a'}`)})
	require.NoError(t, err)
	require.Equal(t, resource.ID("/p/a"), got.ID)
	requireProps(t, `{'id':'/p/a'}`, got.Outputs)
}

func TestValuesThatCannotBeMigrated(t *testing.T) {
	t.Parallel()
	quoting := m.Func("quote", func(p resource.PropertyMap) (resource.PropertyMap, error) {
		return nil, errors.New("bad " + p["a"].StringValue())
	})
	for _, c := range []struct {
		rule        m.Rule
		state, want string
	}{
		{m.Unwrap("l[*].s"), `{'l':[{},{'s':[1,2]}]}`, "l[1].s has 2 items"},
		{m.Unwrap("m[*]"), `{'m':{'$secret':{'hunter2':[1,2]}}}`, "m[*] has 2 items"},
		{m.Convert("a", m.String), `{'a':9007199254740992}`, "2^53"},
		{m.Convert("a", m.Number), `{'a':'9007199254740993'}`, "2^53"},
		{m.Convert("a", m.Number), `{'a':'0.12345678901234567890123'}`, "more digits"},
		{m.Convert("a", m.Number), `{'a':{'$secret':'hunter2'}}`, "a cannot become a number"},
		{m.Convert("a", m.Bool), `{'a':2}`, "neither 0 nor 1"},
		{m.Rename("a", "b.c"), `{'a':1,'b':2}`, "b cannot hold it"},
		{m.Rename("p.id", "p"), `{'p':{'id':1,'other':2}}`, "p holds more than p.id"},
		{m.Default("a", m.Template("{id:3}")), `{'id':'x/y'}`, "no segment 3"},
		{m.Rewrite("a", ".*", "/$0"), `{'a':'x'}`, "rule `rewrite a` changes state that is already migrated"},
		{quoting, `{'a':{'$secret':'hunter2'}}`, "bad [secret]"},
	} {
		_, err := m.Resource{Rules: rules{c.rule}}.Apply(m.State{Outputs: testprops.Parse(c.state)})
		require.ErrorContains(t, err, c.want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestMistakesInRules(t *testing.T) {
	t.Parallel()
	for want, mistaken := range map[string]rules{
		`bad path "a["`:                  {m.Wrap("a[")},
		"belong to the bridge":           {m.Drop("__meta")},
		"do not pair":                    {m.Rename("l[*].a", "b")},
		"holds its own `to`":             {m.Rename("p", "p.id")},
		"a later rule puts a value at a": {m.Rename("a", "b"), m.Rename("c", "a")},
		"add a `when`":                   {m.Refresh()},
		"no such group":                  {m.Rewrite("a", "(x)", "$1y")},
		"only a rename can keep":         {m.Wrap("a").Keep()},
		"the rule is empty":              {{}},
	} {
		require.ErrorContains(t, m.Set{Resources: resources{"a:b:C": {Rules: mistaken}}}.Validate(), want)
	}
}
