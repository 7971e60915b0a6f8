package moves

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"github.com/pulumi/pulumi/sdk/v3/go/common/snapshot"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/stack/export"
)

type (
	entry  = apitype.ResourceV3
	object = map[string]any
)

const prefix = "urn:pulumi:dev::shop::"

var root = entry{URN: prefix + "pulumi:pulumi:Stack::shop-dev", Type: resource.RootStackType}

func child(parent entry, typ tokens.Type, name string) entry {
	urn := resource.NewURN("dev", "shop", parent.URN.QualifiedType(), typ, name)
	return entry{URN: urn, Type: typ, Parent: parent.URN, Custom: true, ID: resource.ID("id-" + name)}
}

func textOf(t testing.TB, d apitype.DeploymentV3) string {
	text, err := json.MarshalIndent(object{"version": 3, "deployment": d}, "", "  ")
	require.NoError(t, err)
	return string(text)
}

func stackOf(t testing.TB, resources ...entry) string {
	return textOf(t, apitype.DeploymentV3{Resources: append([]entry{root}, resources...)})
}

func parsed(t testing.TB, text string) *export.Export {
	state, err := export.Parse("state", []byte(text))
	require.NoError(t, err)
	return state
}

func file(t testing.TB, body string) Set {
	set, err := Parse("moves.yaml", []byte("version: 1\n"+body))
	require.NoError(t, err)
	return set
}

func deployment(t testing.TB, text string) *apitype.DeploymentV3 {
	var whole struct{ Deployment apitype.DeploymentV3 }
	require.NoError(t, json.Unmarshal([]byte(text), &whole))
	return &whole.Deployment
}

// apply also requires that a result passes Pulumi's integrity check.
func apply(t testing.TB, text string, set Set) (string, error) {
	state := parsed(t, text)
	plan, err := NewPlan(state, set)
	if err != nil {
		return "", err
	}
	if _, err := plan.Apply(); err != nil {
		return "", err
	}
	var out strings.Builder
	require.NoError(t, state.Write(&out))
	require.NoError(t, snapshot.VerifyIntegrity(deployment(t, out.String())))
	return out.String(), nil
}

func TestEveryReferenceFollowsAndNothingElseChanges(t *testing.T) {
	build := func(name string) string {
		p := child(root, "pulumi:providers:a", name)
		p.ID = "id"
		replaced := p
		replaced.Delete, replaced.ID = true, "older"
		reference := object{sig.Key: sig.ResourceReference, "urn": p.URN}
		plaintext, err := json.Marshal([]any{reference})
		require.NoError(t, err)
		user, urns := child(root, "a:b:C", "user"), []resource.URN{p.URN}
		user.Provider, user.Parent, user.DeletedWith, user.ViewOf = string(p.URN)+"::older", p.URN, p.URN, p.URN
		user.Dependencies, user.ReplaceWith, user.Aliases = urns, urns, urns
		user.PropertyDependencies = map[resource.PropertyKey][]resource.URN{"x": urns}
		user.ReplacementTrigger, user.Inputs = reference, object{"x": []any{reference}, "urn": prefix + "pulumi:providers:a::old"}
		user.Outputs = object{
			"shown":  object{sig.Key: sig.Secret, "plaintext": string(plaintext)},
			"hidden": object{sig.Key: sig.Secret, "ciphertext": "v1:abc"},
			"big":    json.Number("12345678901234567890"),
		}
		return textOf(t, apitype.DeploymentV3{
			Resources:         []entry{root, replaced, p, user},
			PendingOperations: []apitype.OperationV2{{Resource: user, Type: apitype.OperationTypeUpdating}},
			Snippets:          []apitype.SnippetV1{{References: map[string]string{"p": string(p.URN)}}},
		})
	}
	const odd = "a::b$1\"'\n"
	got, err := apply(t, build("old"), Set{Moves: []Move{{From: "old", To: odd}}})
	require.NoError(t, err)
	assert.Equal(t, build(odd), got)
}

func sample(t testing.TB) string {
	web, late := child(root, "my:index:Web", "web"), child(root, "my:index:Late", "late")
	late.Dependencies = []resource.URN{prefix + "a:b:C::a"}
	b := child(root, "a:b:C", "b")
	b.Aliases = []resource.URN{prefix + "a:b:C::former"}
	return stackOf(t, entry{URN: prefix + "pulumi:providers:a::default_1_0_0", Type: "pulumi:providers:a"},
		child(root, "a:b:C", "a"), b, web, child(web, "a:b:C", "web-x"), child(web, "a:b:D", "twin"), child(web, "a:b:E", "twin"), late)
}

func TestMovesApplyOnce(t *testing.T) {
	for _, c := range []struct{ why, file, from, to string }{
		{"a child's name follows", "moves: [{from: web, to: app}]", "my:index:Web$a:b:C::web-x", "my:index:Web$a:b:C::app-x"},
		{"a type enters descendants", "moves: [{from: web, type: 'n:n:N'}]", "my:index:Web$a:b:D::twin", "n:n:N$a:b:D::twin"},
		{"to the stack", "moves: [{from: web-x, parent: stack}]", "my:index:Web$a:b:C::web-x", "a:b:C::web-x"},
		{"a later parent comes forward", "moves: [{from: b, parent: late}]", "a:b:C::b", "my:index:Late$a:b:C::b"},
		{"a parent by its new name", "moves: [{from: b, parent: app}, {from: web, to: app}]", "a:b:C::b", "my:index:Web$a:b:C::b"},
		{"a pinned swap", "moves: [{from: a, to: b, when: {id: id-a}}, {from: b, to: a, when: {id: id-b}}]", "a:b:C::b", "a:b:C::a"},
		{"a pattern that spares its result", "moves: [{from: '(.*)', regex: true, to: x-$1, when: {not: 'x-.*'}}]", "a:b:C::a", "a:b:C::x-a"},
		{"narrowed", "moves: [{from: twin, to: d, when: {type: 'a:b:D', parentType: 'my:index:Web'}}]", "my:index:Web$a:b:D::twin", "my:index:Web$a:b:D::d"},
		{
			"nested new components", "components: [{name: i, type: 'i:i:I', parent: o}, {name: o, type: 'o:o:O'}]\nmoves: [{from: a, parent: i}]",
			"a:b:C::a", "o:o:O$i:i:I$a:b:C::a",
		},
	} {
		t.Run(c.why, func(t *testing.T) {
			set := file(t, c.file)
			plan, err := NewPlan(parsed(t, sample(t)), set)
			require.NoError(t, err)
			assert.EqualValues(t, prefix+c.to, plan.URNs()[resource.URN(prefix+c.from)])
			once, err := apply(t, sample(t), set)
			require.NoError(t, err)
			assert.Contains(t, once, `"urn": "`+prefix+c.to+`"`)
			twice, err := apply(t, once, set)
			require.NoError(t, err)
			assert.Equal(t, once, twice)

			plan, err = NewPlan(parsed(t, `{"version": 3, "deployment": {}}`), set)
			require.NoError(t, err)
			assert.Empty(t, plan.URNs())
		})
	}
}

func TestProjectAndStackChangeEverywhere(t *testing.T) {
	got, err := apply(t, sample(t), file(t, "project: mall\nstack: prod"))
	require.NoError(t, err)
	assert.Equal(t, strings.NewReplacer("dev::shop", "prod::mall", "shop-dev", "mall-prod").Replace(sample(t)), got)
}

func TestRefusals(t *testing.T) {
	for moves, says := range map[string]string{
		"{from: a, to: b}":                       "would collide",
		"{from: a, to: former}":                  "an alias of",
		"{from: web, parent: web-x}":             "own ancestors",
		"{from: a, parent: late}":                "form a cycle",
		"{from: twin, to: c}":                    "a:b:E::twin",
		"{from: a, parent: twin}":                "ambiguous",
		"{from: a, parent: wep}":                 "Web::web",
		"{from: default_1_0_0, to: c}":           "default providers",
		"{from: a, type: 'pulumi:providers:a'}":  "type is fixed",
		"{from: a, to: c}, {from: a, to: d}":     "also moved by moves.yaml:2",
		"{from: a, to: b}, {from: b, to: a}":     "second time",
		"{from: a, to: b}, {from: b, to: c}":     "second time",
		"{from: '(.*)', regex: true, to: x-$1}":  "second time",
		"{from: 'a(.*)', regex: true, to: '$1'}": "empty name",
	} {
		_, err := apply(t, sample(t), file(t, "moves: ["+moves+"]"))
		assert.ErrorContains(t, err, says, moves)
	}
}

func TestFileMistakesHaveALine(t *testing.T) {
	for move, says := range map[string]string{
		"{form: a}":                                                  `did you mean "from"`,
		"{from: a}":                                                  "changes nothing",
		"{from: a, to: b, when: {id: ''}}":                           "is empty",
		"{from: 'a)|(b', regex: true, to: c}":                        "Go's syntax",
		"{from: '(a)', regex: true, to: $1_x}":                       "${1}",
		"{from: a, forget: true}":                                    "needs `when.type` or `when.id`",
		"{from: a, forget: false}":                                   "changes nothing",
		"{from: a, forget: true, to: b, when: {id: i}}":              "both forgotten and moved",
		"{from: a, regex: true, to: b, when: {parent: (}}":           "Go's syntax",
		"{from: a, to: b, when: {parent: '" + prefix + "a:b:C::p'}}": "give the logical name",
		"{from: a, type: 'a::b'}":                                    "cannot be a resource's type",
		"{adopt: a}":                                                 `"id" is missing`,
		"{adopt: a, id: {name}}":                                     "needs quotes",
		"{adopt: a, id: '{name'}":                                    "brace with no partner",
		"{adopt: a, id: '{}'}":                                       "no path of an input",
		"{adopt: a, id: i, to: b}":                                   `unknown key "to"`,
		"{adopt: a, id: i, when: {id: i}}":                           `unknown key "id"`,
		"{adopt: (, id: i, regex: true}":                             "Go's syntax",
		"{adopt: '" + prefix + "a:b:C::p', id: i}":                   "give the logical name",
		"{adobt: a, id: i}":                                          `did you mean "adopt"`,
	} {
		_, err := Parse("m.yaml", []byte("version: 1\nmoves:\n- "+move))
		assert.ErrorContains(t, err, "m.yaml:3: ", move)
		assert.ErrorContains(t, err, says, move)
	}
}

func TestAMoveAndItsInverseGiveTheOriginal(t *testing.T) {
	applied := 0
	for seed := range uint64(300) {
		random, all := rand.New(rand.NewPCG(seed, 0)), []entry{root}
		for i := range 12 {
			parent, name := all[random.IntN(len(all))], fmt.Sprintf("r%02d%s", i, []string{"", "::", "$", "\"\n"}[random.IntN(4)])
			if parent.Parent != "" && random.IntN(2) == 0 {
				name = parent.URN.Name() + name
			}
			r := child(parent, tokens.Type(fmt.Sprint("a:b:T", random.IntN(3))), name)
			r.Dependencies = []resource.URN{all[random.IntN(len(all))].URN}
			all = append(all, r)
		}
		r, parent := all[1+random.IntN(12)], all[random.IntN(13)]
		moved, err := apply(t, stackOf(t, all[1:]...), Set{Moves: []Move{{From: string(r.URN), To: "new", Parent: string(parent.URN), Type: "n:n:N"}}})
		if err != nil {
			require.ErrorContains(t, err, "cycle", "seed %d", seed)
			continue
		}
		applied++
		back, err := apply(t, moved, Set{Moves: []Move{{From: "new", To: r.URN.Name(), Parent: string(r.Parent), Type: string(r.Type)}}})
		require.NoError(t, err, "seed %d", seed)
		require.ElementsMatch(t, all, deployment(t, back).Resources, "seed %d", seed)
	}
	assert.Greater(t, applied, 150)
}

func FuzzAcceptedFileAppliesOnce(f *testing.F) {
	for _, path := range []string{"testdata/moves.yaml", "testdata/split.yaml"} {
		seed, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(seed)
	}
	f.Add([]byte("version: 1\nproject: p\nmoves: [{from: web, to: a, type: 'x:y:Z'}, {from: b, parent: late}]"))
	state := sample(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		set, err := Parse("m.yaml", data)
		if err != nil {
			require.ErrorContains(t, err, "m.yaml")
			return
		}
		if once, err := apply(t, state, set); err == nil {
			twice, err := apply(t, once, set)
			require.NoError(t, err)
			require.Equal(t, once, twice)
		}
	})
}

func TestAliasesKeepNamesAsText(t *testing.T) {
	const name = "${a}\"\n"
	parent := child(root, "a:b:C", name)
	plan, err := NewPlan(parsed(t, stackOf(t, parent, child(parent, "a:b:C", name+"-x"))), Set{Moves: []Move{{From: name, To: "b"}}})
	require.NoError(t, err)
	for language, want := range map[string]string{
		"TypeScript": `aliases: [{ name: "${a}\"\n" }]`,
		"python":     `aliases=[pulumi.Alias(name="${a}\"\n")]`,
		"go":         `pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String("${a}\"\n")}})`,
		"C#":         `Aliases = { new Alias { Name = "${a}\"\n" } }`,
		"java":       `.aliases(Alias.builder().name("${a}\"\n").build())`,
		"yaml":       `aliases: [{ "name": "$${a}\"\n" }]`,
	} {
		l, err := LanguageNamed(language)
		require.NoError(t, err)
		aliases, err := plan.Aliases(l)
		require.NoError(t, err)
		assert.Equal(t, []Alias{{URN: prefix + "a:b:C::b", Code: want}}, aliases, "the child inherits its alias")
	}
}

func TestSuggestPairsOnlyWhatIsCertain(t *testing.T) {
	with := func(parent entry, typ tokens.Type, name string, inputs object) entry {
		r := child(parent, typ, name)
		r.Inputs = inputs
		return r
	}
	side := func(age string, id any) []entry {
		one, two := child(root, "c:c:C", age+"1"), child(root, "c:c:C", age+"2")
		return []entry{
			one, two, // told apart by their children
			with(one, "a:b:C", age+"-x", object{"n": 1, "name": age, "__defaults": []any{"name"}}),
			with(two, "a:b:C", age+"-y", object{"n": 2, "ref": id}),
			with(root, "a:b:Edited", age, object{"n": age}),
			with(root, "a:b:Alike", age+"-p", nil), with(root, "a:b:Alike", age+"-q", nil),
		}
	}
	s := Suggest(append(side("old", "id"), root), side("old", "id"), side("new", plugin.UnknownStringValue))
	require.Len(t, s.Moves, 4)
	for _, m := range s.Moves {
		assert.Equal(t, strings.Replace(m.From, "old", "new", 1), m.To)
	}
	require.Len(t, s.Ambiguous, 1)
	assert.Equal(t, []resource.URN{prefix + "a:b:Alike::old-p", prefix + "a:b:Alike::old-q"}, s.Ambiguous[0].Deletes)
}
