package moves

import (
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func component(parent entry, typ tokens.Type, name string) entry {
	r := child(parent, typ, name)
	r.Custom, r.ID = false, ""
	return r
}

// holder is a resource with one input.
func holder(parent entry, typ tokens.Type, name, input string) entry {
	r := child(parent, typ, name)
	r.Inputs = object{"value": input}
	return r
}

// suggestFor stands in for the preview of a program on a state.
func suggestFor(stored, program []entry) Suggestion {
	only := func(these, others []entry) []entry {
		return slices.DeleteFunc(slices.Clone(these), func(r entry) bool {
			return slices.ContainsFunc(others, func(other entry) bool { return other.URN == r.URN })
		})
	}
	return Suggest(append([]entry{root}, stored...), only(stored, program), only(program, stored))
}

// applySuggestion writes the file, reads it back, and requires that it gives a stack the program's URNs.
func applySuggestion(t *testing.T, s Suggestion, stack string, stored, program []entry) {
	var text strings.Builder
	require.NoError(t, s.WriteYAML(&text))
	set, err := Parse("suggested.yaml", []byte(text.String()))
	require.NoError(t, err, text.String())
	rehome := strings.NewReplacer("urn:pulumi:dev:", "urn:pulumi:"+stack+":", "shop-dev", "shop-"+stack).Replace
	moved, err := apply(t, rehome(stackOf(t, stored...)), set)
	require.NoError(t, err, text.String())
	urns := func(state string) (all []resource.URN) {
		for _, r := range deployment(t, state).Resources {
			all = append(all, r.URN)
		}
		return all
	}
	assert.ElementsMatch(t, urns(rehome(stackOf(t, program...))), urns(moved), text.String())
}

func TestSuggestionsServeAnotherStack(t *testing.T) {
	site, app := component(root, "c:c:Site", "site"), component(root, "c:c:App", "site")
	inner := func(parent entry, name string) entry { return component(parent, "c:c:Inner", name) }
	web, blog := component(root, "c:c:Web", "web"), component(root, "c:c:Web", "blog")
	v3, v4 := component(root, "h:v3:Chart", "certs"), component(root, "h:v4:Chart", "certs")
	for _, c := range []struct {
		why             string
		stored, program []entry
	}{
		{
			"a name that other types and parents share",
			[]entry{site, holder(root, "a:b:C", "x", "1"), holder(root, "a:b:D", "x", "1"), holder(site, "a:b:C", "x", "2")},
			[]entry{site, holder(root, "a:b:C", "y", "1"), holder(root, "a:b:D", "x", "1"), holder(site, "a:b:C", "x", "2")},
		},
		{
			"only the parent's name tells two apart",
			[]entry{site, app, inner(site, "p"), inner(app, "q"), holder(inner(site, "p"), "a:b:C", "x", "1"),
				holder(inner(app, "q"), "a:b:C", "x", "2")},
			[]entry{site, app, inner(site, "p"), inner(app, "q"), holder(inner(site, "p"), "a:b:C", "y", "1"),
				holder(inner(app, "q"), "a:b:C", "x", "2")},
		},
		{
			"a parent whose name is shared",
			[]entry{site, app, holder(root, "a:b:C", "x", "1")}, []entry{site, app, holder(app, "a:b:C", "x", "1")},
		},
		{
			"a new component under a renamed one",
			[]entry{web, holder(root, "a:b:C", "x", "1")},
			[]entry{blog, inner(blog, "p"), holder(inner(blog, "p"), "a:b:C", "x", "1")},
		},
		{
			"a child keeps a name that starts with its parent's",
			[]entry{web, holder(web, "a:b:C", "webhook", "1")}, []entry{blog, holder(blog, "a:b:C", "webhook", "1")},
		},
		{
			"a component changes its type, and its child the name",
			[]entry{v3, holder(v3, "a:b:C", "sys/hook", "1")}, []entry{v4, holder(v4, "a:b:C", "certs:sys/hook", "1")},
		},
	} {
		t.Run(c.why, func(t *testing.T) {
			s := suggestFor(c.stored, c.program)
			assert.Empty(t, s.OneStack)
			applySuggestion(t, s, "prod", c.stored, c.program)
		})
	}
}

func TestASuggestionThatNeedsAURNSaysSo(t *testing.T) {
	parent, namesake := holder(root, "a:b:C", "p", "1"), holder(root, "a:b:D", "p", "2")
	x, other := holder(root, "a:b:C", "x", "3"), holder(root, "a:b:C", "other", "4")
	stored := []entry{parent, namesake, x, other}
	program := []entry{parent, namesake, holder(parent, "a:b:C", "x", "3"), holder(root, "a:b:C", "renamed", "4")}
	s := suggestFor(stored, program)
	assert.Equal(t, []resource.URN{x.URN}, s.OneStack)
	applySuggestion(t, s, "dev", stored, program)
}

func TestSuggestedNamesStayText(t *testing.T) {
	for _, name := range []string{
		"null", "~", "1e3", "true", "<<", " a ", "\n a\n", "a: b # c", "'\"\\", "[a]{b},", "$1${x}", "{parent}", "*a", "- a",
		"\x7f\u0085\u2028\ufeff\U0001F600", "a\u00a0\u200b\u202e", strings.Repeat("a long name ", 30),
	} {
		plain, odd := []entry{holder(root, "a:b:C", "x", "1")}, []entry{holder(root, "a:b:C", name, "1")}
		applySuggestion(t, suggestFor(plain, odd), "prod", plain, odd)
		s := suggestFor(odd, plain)
		applySuggestion(t, s, "prod", odd, plain)
		assert.Equal(t, s.Lines()[1], Printable(strings.ReplaceAll(s.Lines()[1], "\n", "\t")), "it is one line")
	}
}

func TestPairsAcrossTypesNeedEvidence(t *testing.T) {
	email := holder(root, "a:b:Email", "mail", "1")
	for _, c := range []struct {
		why       string
		created   []entry
		becomes   string
		ambiguous bool
	}{
		{"the same name and inputs", []entry{holder(root, "a:b:Sender", "mail", "1")}, "a:b:Sender::mail", false},
		{"related types", []entry{holder(root, "a:b:EmailProvider", "p", "1")}, "a:b:EmailProvider::p", false},
		{"equal inputs alone", []entry{holder(root, "a:b:Sender", "p", "1")}, "", false},
		{"other inputs", []entry{holder(root, "a:b:EmailProvider", "mail", "2")}, "", false},
		{"another package", []entry{holder(root, "z:b:Email", "mail", "1")}, "", false},
		{"a component", []entry{component(root, "a:b:EmailProvider", "mail")}, "", false},
		{
			"its own type comes first",
			[]entry{holder(root, "a:b:EmailProvider", "mail", "1"), holder(root, "a:b:Email", "p", "1")}, "a:b:Email::p", false,
		},
		{
			"also where that is ambiguous",
			[]entry{holder(root, "a:b:EmailProvider", "mail", "1"), holder(root, "a:b:Email", "p", "1"),
				holder(root, "a:b:Email", "q", "1")}, "", true,
		},
		{
			"split in two",
			[]entry{holder(root, "a:b:EmailProvider", "p", "1"), holder(root, "a:b:EmailProvider", "q", "1")}, "", true,
		},
	} {
		s := suggestFor([]entry{email}, c.created)
		assert.Equal(t, c.becomes, strings.TrimPrefix(string(s.Renamed[email.URN]), prefix), c.why)
		assert.Equal(t, c.ambiguous, len(s.Ambiguous) > 0, c.why)
	}
}

func TestAliasesNameNoStackWhereTheLanguageCan(t *testing.T) {
	web, site := component(root, "c:c:Web", "web"), component(root, "c:c:Site", "site")
	state := stackOf(t, web, site, child(web, "a:b:C", "x"), child(root, "a:b:C", "top"))
	for _, c := range []struct{ language, file, code string }{
		{"python", "moves: [{from: x, parent: site}]",
			`aliases=[pulumi.Alias(type_="c:c:Web$a:b:C", parent=pulumi.ROOT_STACK_RESOURCE)]`},
		{"yaml", "moves: [{from: top, to: t, parent: site}]", `aliases: [{ "name": "top", "noParent": true }]`},
		{"java", "moves: [{from: x, parent: stack}]", `.aliases(Alias.builder().type("c:c:Web$a:b:C").build())`},
		{"java", "moves: [{from: top, parent: site}]", `.aliases(Alias.noParent())`},
		{"java", "moves: [{from: x, parent: site}]", `.aliases(Alias.withUrn("` + prefix + `c:c:Web$a:b:C::x"))`},
		{"typescript", "project: mall", `aliases: [{ project: "shop" }]`},
		{"typescript", "stack: prod", `aliases: ["` + prefix + `c:c:Web::web"]`},
	} {
		plan, err := NewPlan(parsed(t, state), file(t, c.file))
		require.NoError(t, err)
		aliases, err := plan.Aliases(languages[c.language])
		require.NoError(t, err)
		assert.Equal(t, c.code, aliases[0].Code)
		assert.Equal(t, strings.Contains(c.code, "dev"), aliases[0].OneStack, c.code)
	}
}
