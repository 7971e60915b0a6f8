package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/cli/derive"
	"github.com/stateshim/stateshim/internal/textfile/limit"
)

func sharedTypes(leaf string) string {
	text := "both a:T0; T60 v:" + leaf
	for i := range 60 {
		text += fmt.Sprintf("; T%d l:T%d r:T%[2]d", i, i+1)
	}
	return text
}

func resourcesText(resources string) string { return `{"name":"acme","resources":{` + resources + `}}` }

func TestDeriveEachKindOfChange(t *testing.T) {
	const old = `"acme:a:Old":{"properties":{"a":{"type":"string"}}}`
	const successor = `"acme:a:New":{"aliases":[{"type":"acme:a:Old"}]}`
	oldType := resourcesText(old)
	inputs := func(text string) string { return resourcesText(`"` + thing + `":{"inputProperties":{` + text + `}}`) }
	for name, c := range map[string]struct{ old, new, active, guessed, open string }{
		"plural": {
			"both rule:T; T a:string", "both rules:[]T; T a:string",
			"rename: {from: rule, to: rules}|wrap: rules", "", "",
		},
		"singular": {
			"both ports:[]string", "both port:integer",
			"", "rename: {from: ports, to: port}|unwrap: port|convert: {path: port, to: number}",
			"guess ports|guess ports[*]",
		},
		"plural of the same type": {
			"both role:string", "both roles:string",
			"", "rename: {from: role, to: roles}", "guess role",
		},
		"case":        {"both ipV4:string", "both ipv4:string", "", "rename: {from: ipV4, to: ipv4}", "guess ipV4"},
		"underscores": {"both ip_v4:string", "both ipV4:string", "rename: {from: ip_v4, to: ipV4}", "", ""},
		"longer name": {"both tagsWithText:string tags:string", "both tags:string", "", "", "decision tagsWithText"},
		"scalars": {
			"both a:string b:boolean c:number", "both a:boolean b:string c:boolean",
			"", "convert: {path: a, to: bool}|convert: {path: b, to: string}|convert: {path: c, to: bool}",
			"guess a|guess b|guess c",
		},
		"duration": {"both timeout:string", "both timeout:integer", "", "", "decision timeout"},
		"harmless": {"both a:integer", "both a:number b:string", "", "", ""},
		"nested": {
			"both a:T; T b:string c:string", "both a:[]U; U b:integer",
			"wrap: a", "convert: {path: 'a[*].b', to: number}|drop: 'a[*].c'", "guess a.b|guess a.c",
		},
		"another block": {
			"both a:T; T b:string", "both a:[]U; U",
			"", "wrap: a|drop: 'a[*].b'", "guess a|guess a.b",
		},
		"under a guess": {
			"both a:[]T; T b:U; U c:string", "both a:T; T b:[]U; U c:string",
			"", "unwrap: a|wrap: a.b", "guess a|guess a[*].b",
		},
		"map values": {
			"both a:map/T; T tag:string", "both a:map/T; T tags:[]string",
			"", "rename: {from: 'a[*].tag', to: 'a[*].tags'}|wrap: 'a[*].tags'", "guess a[*].tag",
		},
		"inputs only": {
			"both a:string", "in; out a:string",
			"", "{drop: a, only: inputs}", "guess a",
		},
		"outputs only": {
			"both a:string", "in a:string; out a:integer",
			"", "{convert: {path: a, to: number}, only: outputs}", "guess a",
		},
		"input to output": {
			"in a:string", "out a:string",
			"", "{drop: a, only: inputs}", "guess a",
		},
		"id": {"both id:string", "both", "", "{drop: id, only: inputs}", "guess id"},
		"beside a flip": {
			"both a:string rules:[]T; T a:string", "both rule:T; T a:string",
			"", "rename: {from: rules, to: rule}|unwrap: rule|drop: a", "guess rules|guess a",
		},
		"spread lists": {
			"both as:[]string bs:[]string cs:[]T; T x:string", "both as:T bs:T cs:T; T x:string",
			"", "", "decision as|decision bs|decision cs",
		},
		"unnameable": {`both *:string a\:string __meta:string`, "both", "", "", ""},
		"config": {
			"config role:T; T a:string", "config roles:[]T; T a:string",
			"rename: {from: role, to: roles}|wrap: roles", "", "",
		},
		"enum": {
			"both a:E; enum E hot old", "both a:E; enum E Hot",
			"enum: {path: a, values: [Hot]}", "", "decision a",
		},
		"enum with two spellings": {
			"both a:E; enum E hot", "both a:E; enum E Hot HOT",
			"", "", "decision a",
		},
		"enum in a map": {
			"both tier:map/E; enum E a b", "both tiers:map/E; enum E a",
			"", "rename: {from: tier, to: tiers}", "guess tier|decision tier[*]",
		},
		"string to list": {"both a:string", "both a:[]string", "", "wrap: a", "guess a"},
		"string to object": {
			"both a:string", "both a:T; T id:string",
			"", "{rename: {from: a, to: a.id}, when: {is: {a: string}}}", "guess a",
		},
		"strings to objects": {
			"both a:[]string", "both a:[]T; T id:string",
			"", "{rename: {from: 'a[*]', to: 'a[*].id'}, when: {is: {'a[*]': string}}}", "guess a[*]",
		},
		"like name": {
			"both projectId:string", "both project:string",
			"", "rename: {from: projectId, to: project}", "guess projectId",
		},
		"two like names": {
			"both name:string", "both dbName:string hostName:string",
			"", "", "decision name",
		},
		"same last word": {"both appId:string", "both clientId:string", "", "", "decision appId"},
		"same words": {
			"both enableScaling:boolean", "both caEnabled:boolean scalingEnabled:boolean",
			"", "rename: {from: enableScaling, to: scalingEnabled}", "guess enableScaling",
		},
		"opposite":            {"both verify:boolean", "both skipVerify:boolean", "", "", "decision verify"},
		"name parts of an ID": {"both groupName:string dbId:string", "both dbId:string", "", "", "decision groupName"},
		"name beside an ID": {
			"both serverName:string serverId:string", "both serverId:string",
			"", "", "decision serverName",
		},
		"into an object": {
			"both accountId:string", "both account:T; T id:string",
			"", "rename: {from: accountId, to: account.id}", "guess accountId",
		},
		"required":            {"out", "out a:string!", "", "", "decision a"},
		"made required":       {"in a:string", "in a:string!", "", "", "decision a"},
		"new replacing input": {"both", "both a:string^", "", "", "decision a"},
		"made replacing": {
			"both a:string b:string^", "both a:string^ b:string^",
			"", "", "decision a",
		},
		"first marks of replacing": {"both a:string", "both a:string^", "", "", ""},
		"secrecy": {
			"both a:string b:string$", "both a:string$ b:string",
			"", "", "decision a|decision b",
		},
		"element kind": {"both a:[]string", "both a:[]map/string", "", "", "decision a[*]"},
		"renamed misfit": {
			"both header:string", "both headers:[]map/string",
			"", "", "decision header",
		},
		"map to object": {"both a:map/string", "both a:T; T b:string", "", "", "decision a"},
		"recursive": {
			"both a:T; T kid:T v:string", "both a:T; T kids:[]T",
			"", "rename: {from: a.kid, to: a.kids}|wrap: a.kids|drop: a.v", "guess a.kid|decision a.kid|guess a.v",
		},
		"shared": {sharedTypes("string"), sharedTypes("integer"), "", "", "decision a"},
		"alias": {
			oldType, resourcesText(successor),
			"formerly: [acme:a:Old]", "drop: a", "guess a",
		},
		"alias to a type that stays": {
			oldType, resourcesText(old + "," + successor),
			"", "drop: a", "guess a|decision ",
		},
		"alias from another type": {
			resourcesText(old + `,"acme:a:New":{}`), resourcesText(successor),
			"", "", "decision ",
		},
		"guessed type": {
			oldType, resourcesText(`"acme:b:Old":{}`),
			"", "formerly: [acme:a:Old]", "guess ",
		},
		"removed type": {oldType, resourcesText(""), "", "", "decision "},
		"notice": {
			inputs(`"a":{"type":"string","deprecationMessage":"Use new_name."}`),
			inputs(`"newName":{"type":"string"}`),
			"", "rename: {from: a, to: newName}", "guess a",
		},
		"description": {
			inputs(`"a":{"type":"string","description":"The zone."}`),
			inputs(`"b":{"type":"string","description":"The zone."}`),
			"", "rename: {from: a, to: b}", "guess a",
		},
		"replacing default": {
			"in", inputs(`"a":{"type":"boolean","default":false,"willReplaceOnChanges":true}`),
			"", "default: {path: a, value: false}", "guess a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			file, findings := derived(t, schemaFile(t, c.old), schemaFile(t, c.new))
			var active, guessed, open []string
			for line := range strings.Lines(file) {
				line, isComment := strings.CutPrefix(strings.TrimSpace(line), "# ")
				switch text, isRule := strings.CutPrefix(line, "- "); {
				case !isRule && !strings.HasPrefix(line, "formerly"):
				case isComment:
					guessed = append(guessed, text)
				default:
					active = append(active, text)
				}
			}
			for _, f := range findings {
				if f.Verdict != derive.Certain {
					open = append(open, string(f.Verdict)+" "+f.Path)
				}
			}
			assert.Equal(t, c.active, strings.Join(active, "|"))
			assert.Equal(t, c.guessed, strings.Join(guessed, "|"))
			assert.Equal(t, c.open, strings.Join(open, "|"))
		})
	}
}

func TestDeriveKeepsOddNamesAsText(t *testing.T) {
	for _, name := range []string{
		"a\n- drop: b", "a: b # c", "it's", `"q"`, "x.y", "a[0]", `a\b`, "null", "1e3", "a|b",
		"`<img>`", "a\u2028b", "@me", "%s", "{a}",
	} {
		t.Run(name, func(t *testing.T) {
			property := tree{"type": "string", "description": name, "deprecationMessage": name}
			schema := func(properties tree) string {
				resources := tree{thing: tree{"properties": properties}}
				return schemaFile(t, jsonText(tree{"name": "acme", "resources": resources}))
			}
			old := schema(tree{name: property})
			for _, now := range []string{schema(nil), schema(tree{name + "Heir<b>": property})} {
				_, findings := derived(t, old, now)
				_, page, _ := run("", "derive", old, now, "--markdown")
				require.Len(t, findings, 1)
				_, row, _ := strings.Cut(page, "|---|---|---|\n")
				assert.Equal(t, 1, strings.Count(row, "\n"), page)
				cells := strings.Split(strings.ReplaceAll(row, `\|`, ""), "|")
				require.Len(t, cells, 5, page)
				assert.NotContains(t, cells[2], "<")
				assert.NotContains(t, cells[2], "@me")
			}
		})
	}
}

func TestDeriveJudgesWrittenRules(t *testing.T) {
	flip := [2]string{"both rule:T other:T; T a:string", "both rules:[]T other:T; T a:string"}
	output, input := [2]string{"out", "out a:string!"}, [2]string{"in", "in a:string!"}
	nested := [2]string{"both a:string", "both a:T; T id:string"}
	removal := [2]string{"both a:string", "both b:number"}
	enum := [2]string{"both a:E; enum E x y", "both a:E; enum E x"}
	for _, c := range []struct {
		schemas [2]string
		rules   string
		covers  bool
	}{
		{flip, "{rename: {from: rule, to: rules, keep: true}}, {wrap: rules}", true},
		{flip, "{rename: {from: rule, to: rules}, when: {has: other}}, {wrap: rules}", true},
		{flip, "{rename: {from: rule, to: rules}, when: {is: {rule: string}}}, {wrap: rules}", false},
		{flip, "{rename: {from: rule, to: rules}, only: inputs}, {wrap: rules}", false},
		{flip, "{rename: {from: rule, to: rules}}", false},
		{flip, "{rename: {from: rule, to: other}}", false},
		{flip, "{drop: rule}", false},
		{output, "{refresh: true, when: {missing: a}}", true},
		{output, "{refresh: true, when: {missing: b}}", false},
		{output, "{default: {path: a, value: x}}", true},
		{input, "{default: {path: a, value: x}}", false},
		{enum, "{set: {path: a, value: x}, when: {equals: {a: y}}}", true},
		{enum, "{convert: {path: a, to: string}}", false},
		{[2]string{"both a:string", "both a:[]string"}, "{split: {path: a, separator: ','}}", true},
		{nested, "{rename: {from: a, to: a.id}, when: {is: {a: string}}}", true},
		{removal, "{drop: a}", true},
		{removal, "{drop: b}", false},
		{[2]string{"both", "both a:string^"}, "{refresh: true, when: {missing: a}}", true},
	} {
		t.Run(c.rules, func(t *testing.T) {
			code, output, stderr := run("{version: 1, resources: {'"+thing+"': {rules: ["+c.rules+"]}}}",
				"derive", schemaFile(t, c.schemas[0]), schemaFile(t, c.schemas[1]),
				"--rules", "-", "--check", "--json")
			require.NotEmpty(t, output, stderr)
			assert.Equal(t, c.covers, len(findingsIn(t, output)) == 0)
			assert.Equal(t, c.covers, code == 0)
		})
	}
}

func TestDeriveExitCodesAndLimits(t *testing.T) {
	old, now, huge := schemaFile(t, "out"), schemaFile(t, "out a:string!"), schemaFile(t, "{}")
	require.NoError(t, os.Truncate(huge, limit.Schema+1))
	paths := strings.NewReplacer("OLD", old, "NEW", now, "HUGE", huge)
	deep := strings.Repeat("[", limit.Nesting) + strings.Repeat("]", limit.Nesting)
	accept := func(rest string) string { return "{version: 1, accept: [{type: '" + thing + "', " + rest + "}]}" }
	for _, c := range []struct {
		args, stdin string
		code        int
		says        string
	}{
		{"OLD NEW", "", 0, "1 needing a decision"},
		{"OLD OLD --check", "", 0, "no breaking change"},
		{"OLD NEW --check", "", 1, "accept:"},
		{"OLD NEW --check --rules -", accept("path: a, reason: unused"), 0, "cover or accept"},
		{"OLD NEW --check --rules -", accept("path: b, reason: unused"), 1, "is no change"},
		{"OLD NEW --rules -", accept("path: a"), 1, "reason"},
		{"OLD", "", 2, "2 arg"},
		{"- -", "", 2, "stdin"},
		{"OLD NEW --since soon", "", 2, "not a version"},
		{"OLD NEW --json --markdown", "", 2, "markdown"},
		{"OLD absent.json", "", 1, "absent.json"},
		{"OLD -", "{}", 1, "not a Pulumi schema"},
		{"OLD -", `{"name":"other"}`, 1, "two packages"},
		{"OLD HUGE", "", 1, "512 MiB"},
		{"OLD -", `{"name":"acme","x":` + deep + "}", 1, "deep"},
		{"OLD NEW extra.json", "", 2, "2 arg"},
		{"OLD - --in -", "", 2, "stdin"},
		{"OLD NEW --in absent.json", "", 1, "absent.json"},
		{"OLD NEW --check --in -", stackText(), 0, "what these stacks hold"},
		{"OLD NEW --check --in -", stackText(thing, `{}`), 1, "accept:"},
	} {
		t.Run(c.args, func(t *testing.T) {
			args := []string{"derive"}
			for _, arg := range strings.Fields(c.args) {
				args = append(args, paths.Replace(arg))
			}
			code, _, stderr := run(c.stdin, args...)
			assert.Equal(t, c.code, code)
			assert.Contains(t, stderr, c.says)
		})
	}
}
