package compare

import (
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/rule"
)

// A changeCase leaves out At where it is the same as Was.
type changeCase struct {
	why, old, new string
	want          []Change
}

func (c changeCase) run(t *testing.T) {
	for i := range c.want {
		if c.want[i].At == nil {
			c.want[i].At = c.want[i].Was
		}
	}
	got := ForPrograms(withInputs(c.old), withInputs(c.new)).Resource(thing, thing)
	assert.Equal(t, Sides{Inputs: c.want}, got)
}

func runAll(t *testing.T, cases []changeCase) {
	for _, c := range cases {
		t.Run(c.why, c.run)
	}
}

func TestRenames(t *testing.T) {
	runAll(t, []changeCase{
		{"another spelling is certain", "ip_v4:string", "ipV4:string", []Change{
			{Kind: Renamed, Was: path("ip_v4"), To: path("ipV4"), Sign: SameName},
		}},
		{"a block that becomes a list takes the plural", "rule:T; T a:string", "rules:[]T; T a:string", []Change{
			{Kind: Renamed, Was: path("rule"), To: path("rules"), Sign: SameName, OldShape: Object, NewShape: List},
		}},
		{"a plural of the same type is a guess", "role:string", "roles:string", []Change{
			{Kind: Renamed, Was: path("role"), To: path("roles"), Sign: SameName, Guess: true, Caveat: RenamedUpstream},
		}},
		{"two spellings are rivals", "ip_v4:string", "ipV4:string ipv4:string", []Change{{
			Kind: Renamed, Was: path("ip_v4"), To: path("ipv4"), Sign: SameName, Guess: true, Caveat: RenamedUpstream,
			Contested: true, Candidates: []rule.Path{path("ipV4")},
		}}},
		{"a notice outranks a like name, which stays a rival", "name:string,deprecated=`title`",
			"title:string dbName:string", []Change{{
				Kind: Renamed, Was: path("name"), To: path("title"), Sign: Notice, Guess: true, Caveat: RenamedUpstream,
				Deprecation: "`title`", Contested: true, Candidates: []rule.Path{path("dbName")},
			}}},
		{"a property that lost the place is a rival", "a:string,described=x name:string",
			"dbName:string,described=x", []Change{
				{
					Kind: Renamed, Was: path("a"), To: path("dbName"), Sign: SameText, Guess: true,
					Caveat: RenamedUpstream, Contested: true,
				},
				{Kind: Removed, Was: path("name"), Sign: RelatedName, Leads: []string{"dbName"}},
			}},
		{"what is inside a guess is a guess, at its new path", "mainRule:T; T a:string z:string",
			"rule:T; T a:string", []Change{
				{
					Kind: Renamed, Was: path("mainRule"), To: path("rule"), Sign: LikeName, Guess: true,
					Caveat: RenamedUpstream,
				},
				{Kind: Removed, Was: path("mainRule.z"), At: path("rule.z"), Guess: true},
			}},
		{"paths go through lists and maps", "a:[]map/T; T b_c:string", "a:[]map/T; T bC:string", []Change{
			{Kind: Renamed, Was: path("a.*.*.b_c"), To: path("a.*.*.bC"), Sign: SameName},
		}},
	})
}

func TestChangesOfType(t *testing.T) {
	retyped := func(old, new Shape, caveat Caveat) []Change {
		return []Change{{Kind: Retyped, Was: path("timeout"), OldShape: old, NewShape: new, Caveat: caveat}}
	}
	runAll(t, []changeCase{
		{"block to list", "timeout:T; T a:string", "timeout:[]T; T a:string", retyped(Object, List, NoCaveat)},
		{"string to list", "timeout:string", "timeout:[]string", retyped(String, List, MayHoldSeveral)},
		{"list to single value", "timeout:[]string", "timeout:string", retyped(List, String, MayBeLonger)},
		{"scalars", "timeout:boolean", "timeout:string", retyped(Bool, String, Converted)},
		{"duration", "timeout:string", "timeout:integer", retyped(String, Number, MayHoldUnit)},
		{"map to object", "timeout:map/string", "timeout:T; T a:string", retyped(Object, Object, MapOrObject)},
		{"scalar to map", "timeout:string", "timeout:map/string", retyped(String, Object, OtherKind)},
		{"every integer is a number", "timeout:integer", "timeout:number", nil},
		{"lists that are spread", "a:[]string b:[]string c:[]T; T x:string", "a:T b:T c:T; T x:string", []Change{
			{Kind: Retyped, Was: path("a"), OldShape: List, NewShape: Object, Caveat: OtherKind},
			{Kind: Retyped, Was: path("b"), OldShape: List, NewShape: Object, Caveat: OtherKind},
			{Kind: Retyped, Was: path("c"), OldShape: List, NewShape: Object, Caveat: SpreadList},
		}},
	})
}

func TestMovesIntoAndOutOfObjects(t *testing.T) {
	movedOut := func(from, to string, contested bool) Change {
		return Change{
			Kind: MovedOut, Was: path(from), To: path(to), Sign: SameField, Guess: true, Caveat: RenamedUpstream,
			Contested: contested,
		}
	}
	runAll(t, []changeCase{
		{"into a new object", "accountId:string", "account:T; T id:string", []Change{{
			Kind: MovedIn, Was: path("accountId"), To: path("account.id"), Sign: SameField, Guess: true,
			Caveat: RenamedUpstream,
		}}},
		{"into an object in its own place", "a:string", "a:T; T id:string", []Change{{
			Kind: MovedIn, Was: path("a"), To: path("a.id"), Guess: true, Caveat: OnlyField, Field: "id",
			OldShape: String, NewShape: Object,
		}}},
		{"out, in place of its object", "a:T; T id:string", "a:string", []Change{{
			Kind: MovedOut, Was: path("a.id"), To: path("a"), Guess: true, Caveat: OnlyField, Field: "id",
			OldShape: Object, NewShape: String,
		}}},
		{"out of an object that stays", "a:T; T zone:string b:string", "a:T zone:string,required; T b:string",
			[]Change{movedOut("a.zone", "zone", false)}},
		{"out of an object that is gone", "account:T; T id:string", "accountId:string", []Change{
			movedOut("account.id", "accountId", false),
			{Kind: Removed, Was: path("account"), Sign: NewSibling, Leads: []string{"accountId"}},
		}},
		{"out of one of two objects", "a:T b:T; T zone:string", "a:T b:T zone:string; T",
			[]Change{movedOut("a.zone", "zone", true), movedOut("b.zone", "zone", true)}},
	})
}

func TestRemovals(t *testing.T) {
	runAll(t, []changeCase{
		{"nothing takes its place", "a:string,required", "", []Change{
			{Kind: Removed, Was: path("a"), WasRequired: true},
		}},
		{"its notice names an older property", "a:string,deprecated=`b` b:string", "b:string", []Change{
			{Kind: Removed, Was: path("a"), Deprecation: "`b`", Sign: Notice, Leads: []string{"b"}},
		}},
		{"two heirs fit equally", "a:T; T name:string", "a:T; T dbName:string hostName:string", []Change{{
			Kind: Removed, Was: path("a.name"), Sign: NewSibling, Leads: []string{"dbName", "hostName"},
			Contested: true, Candidates: []rule.Path{path("a.dbName"), path("a.hostName")},
		}}},
	})
}

func TestEnums(t *testing.T) {
	enum := func(kind Kind, newToken string, old, new Member) []Change {
		return []Change{{Kind: kind, Was: path("a"), OldToken: "E", NewToken: newToken, Members: []MemberChange{{old, new}}}}
	}
	const old = "a:E; enum E Hot=hot"
	hot := Member{"Hot", "hot"}
	runAll(t, []changeCase{
		{"letter case", old, "a:E; enum E Hot=HOT", enum(EnumRespelled, "E", hot, Member{"Hot", "HOT"})},
		{"value gone", old, "a:E; enum E Cold=cold", enum(EnumRemoved, "E", hot, Member{})},
		{"constant has a new value", old, "a:E; enum E Hot=warm", enum(EnumRemoved, "E", hot, Member{"Hot", "warm"})},
		{"constant renamed", old, "a:E; enum E Warm=hot", enum(EnumRenamed, "E", hot, Member{"Warm", "hot"})},
		{"enum renamed", old, "a:F; enum F Hot=hot", enum(EnumRenamed, "F", hot, hot)},
		{"value added", old, "a:E; enum E Hot=hot Cold=cold", nil},
	})
}

func TestFlagsAndDefaults(t *testing.T) {
	a := path("a")
	x := resource.NewProperty("x")
	y := resource.NewProperty("y")
	runAll(t, []changeCase{
		{"made required", "a:string", "a:string,required", []Change{{Kind: MadeRequired, Was: a}}},
		{"made secret", "a:string", "a:string,secret", []Change{{Kind: MadeSecret, Was: a}}},
		{"made plain", "a:string,secret", "a:string", []Change{{Kind: MadePlain, Was: a}}},
		{"made replacing", "a:string b:string,replaces", "a:string,replaces b:string,replaces", []Change{
			{Kind: MadeReplacing, Was: a, Replaces: true},
		}},
		{"an old schema that marks no replacements", "a:string", "a:string,replaces", nil},
		{"new and required", "", "a:string,required", []Change{{Kind: AddedRequired, Was: a}}},
		{"new and replacing", "", "a:string,replaces,default=x", []Change{
			{Kind: AddedReplacing, Was: a, Replaces: true, NewDefault: x},
		}},
		{"new and optional", "", "a:string", nil},
		{"new with a default", "", "a:string,default=x", []Change{{Kind: DefaultChanged, Was: a, NewDefault: x}}},
		{"default changed", "a:string,default=x", "a:string,default=y", []Change{
			{Kind: DefaultChanged, Was: a, OldDefault: x, NewDefault: y},
		}},
		{"default lost", "a:string,default=x", "a:string", []Change{{Kind: DefaultChanged, Was: a, OldDefault: x}}},
	})
}

func TestTypesThatPathsCannotCover(t *testing.T) {
	sharedTypes := func(leaf string) string {
		text := "a:T0; T60 v:" + leaf
		for i := range 60 {
			text += fmt.Sprintf("; T%d l:T%d r:T%[2]d", i, i+1)
		}
		return text
	}
	runAll(t, []changeCase{
		{"a changed type that recurs", "a:T; T kid:T v:string", "a:T; T kid:T", []Change{
			{Kind: Recursive, Was: path("a.kid"), OldToken: "T", NewToken: "T"},
			{Kind: Removed, Was: path("a.v")},
		}},
		{"an unchanged type that recurs", "a:T; T kid:T", "a:T; T kid:T", nil},
		{"too many ways", sharedTypes("string"), sharedTypes("integer"), []Change{{Kind: TooMany, Was: path("a")}}},
	})
}

func TestStateDoesNotFeelWhatOnlyProgramsDo(t *testing.T) {
	old := withInputs("a:T; T kid:T e:E d:string,default=x; enum E Hot=hot")
	now := withInputs("a:T; T kid:T e:E d:string,default=y; enum E Warm=hot")
	assert.NotEmpty(t, ForPrograms(old, now).Resource(thing, thing).Inputs)
	assert.Empty(t, ForState(old, now).Resource(thing, thing).Inputs)
}

func TestEachPartOfASchemaIsComparedApart(t *testing.T) {
	const template = `{
		"config": {"variables": {"variable": {"type": %[1]q}}},
		"provider": {"inputProperties": {"setting": {"type": %[1]q}}},
		"resources": {"acme:index:Thing": {
			"inputProperties": {"input": {"type": %[1]q}},
			"properties": {"output": {"type": %[1]q}}}},
		"functions": {
			"acme:index:getThing": {
				"inputs": {"properties": {"argument": {"type": %[1]q}}},
				"outputs": {"properties": {"result": {"type": %[1]q}}}},
			"acme:index:getNamed": {"outputs": {"$ref": "#/types/acme:index:Named"}}},
		"types": {"acme:index:Named": {"type": "object", "properties": {"field": {"type": %[1]q}}}}}`
	c := ForPrograms(parsed(t, fmt.Sprintf(template, "string")), parsed(t, fmt.Sprintf(template, "boolean")))
	res := c.Resource(thing, thing)
	function := c.Function("acme:index:getThing", "acme:index:getThing")

	for name, changes := range map[string][]Change{
		"input":    res.Inputs,
		"output":   res.Outputs,
		"argument": function.Inputs,
		"result":   function.Outputs,
		"field":    c.Function("acme:index:getNamed", "acme:index:getNamed").Outputs,
	} {
		require.Len(t, changes, 1, name)
		assert.Equal(t, path(name), changes[0].Was)
	}
	config := c.Config()
	require.Len(t, config, 2)
	assert.Equal(t, path("setting"), config[0].Was)
	assert.Equal(t, path("variable"), config[1].Was)
}
