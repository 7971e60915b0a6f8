package yaml_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
	"github.com/stateshim/stateshim/internal/fix/source"
)

const oldSchema = `{
  "name": "acme", "version": "1.0.0", "meta": {"moduleFormat": "(.*)(?:/[^/]*)"},
  "config": {"variables": PROPERTIES},
  "resources": {
    "acme:web/site:Site": {"inputProperties": PROPERTIES, "properties": PROPERTIES},
    "acme:index/note:Note": {"inputProperties": {"title": STRING, "data": {"$ref": "pulumi.json#/Any"}}},
    "acme:index/record:Record": {"inputProperties": {"name": STRING}}
  },
  "functions": {"acme:web/getSite:getSite": {
    "inputs": {"properties": {"site_name": STRING}},
    "outputs": {"properties": {"site_name": STRING, "rule": RULE}}
  }},
  "types": {"acme:web/Rule:Rule": {"type": "object", "properties": {"ip": STRING, "note": STRING}}, LOGIN}
}`

const oldProperties = `{
  "name": STRING, "title": STRING, "zone": STRING, "rule": RULE, "limits": {"type": "array", "items": RULE},
  "hosts": {"type": "array", "items": STRING}, "user": STRING, "password": STRING, "login": {"$ref": "#/types/acme:web/Login:Login"},
  "proxy": RULE, "etag": STRING, "legacy": STRING, "port": STRING, "tier": STRING
}`

const newSchema = `{
  "name": "acme", "version": "2.0.0", "meta": {"moduleFormat": "(.*)(?:/[^/]*)"},
  "config": {"variables": PROPERTIES},
  "resources": {
    "acme:web/site:Site": {"inputProperties": PROPERTIES, "properties": PROPERTIES},
    "acme:index/note:Note": {"inputProperties": {"title": STRING, "data": {"$ref": "pulumi.json#/Any"}}},
    "acme:index/entry:Entry": {"inputProperties": {"name": STRING}, "aliases": [{"type": "acme:index/record:Record"}]}
  },
  "functions": {"acme:web/getSite:getSite": {
    "inputs": {"properties": {"siteName": STRING}},
    "outputs": {"properties": {"siteName": STRING, "rule": {"type": "array", "items": RULE}}}
  }},
  "types": {"acme:web/Rule:Rule": {"type": "object", "properties": {"ip": STRING, "note": STRING}}, LOGIN}
}`

const newProperties = `{
  "name": STRING, "label": STRING, "zones": {"type": "array", "items": STRING}, "rules": {"type": "array", "items": RULE},
  "limit": RULE, "host": STRING, "login": {"$ref": "#/types/acme:web/Login:Login"}, "network": {"$ref": "pulumi.json#/Any"},
  "port": {"type": "integer"}, "tier": STRING
}`

const rules = `
version: 1
provider: {name: acme, since: 2.0.0}
config: &rules
  - rename: {from: title, to: label}
  - rename: {from: zone, to: zones}
  - wrap: zones
  - rename: {from: rule, to: rules}
  - wrap: rules
  - rename: {from: 'rules[*].ip', to: 'rules[*].address'}
  - rename: {from: limits, to: limit}
  - unwrap: limit
  - rename: {from: hosts, to: host}
  - unwrap: host
  - rename: {from: user, to: login.name}
  - rename: {from: password, to: login.secret}
  - rename: {from: proxy, to: network.outbound.proxy}
  - drop: etag
  - drop: legacy
  - convert: {path: port, to: number}
resources:
  acme:web/site:Site: {rules: *rules}
`

func upgrade(t *testing.T) fixtest.Upgrade {
	parts := strings.NewReplacer(
		"STRING", `{"type": "string"}`,
		"RULE", `{"$ref": "#/types/acme:web/Rule:Rule"}`,
		"LOGIN", `"acme:web/Login:Login": {"type": "object", "properties": {"realm": {"type": "string"}}}`,
	)
	return fixtest.Upgrade{
		Old:   fixtest.Schema(t, parts.Replace(strings.ReplaceAll(oldSchema, "PROPERTIES", oldProperties))),
		New:   fixtest.Schema(t, parts.Replace(strings.ReplaceAll(newSchema, "PROPERTIES", newProperties))),
		Rules: rules,
	}
}

// A way is one way to write a file. A line that starts with `<` is only in the old text, and one with `>` only in the
// new. One with `!` is in both, and is listed for a person. Any other is in both, after its first character.
type way struct{ name, lines string }

func (w way) texts(file string) (before, after string, left []string) {
	for line := range strings.Lines(strings.TrimPrefix(w.lines, "\n") + "\n") {
		text := line[min(1, len(line)-1):]
		if line[0] != '>' {
			before += text
		}
		if line[0] != '<' {
			after += text
		}
		if line[0] == '!' {
			left = append(left, file+":"+strconv.Itoa(strings.Count(before, "\n")))
		}
	}
	return before, after, left
}

// check fixes a file twice, with each kind of line end.
func (w way) check(t *testing.T, language source.Language, file string, others map[string]string) {
	t.Run(w.name, func(t *testing.T) {
		t.Parallel()
		before, after, left := w.texts(file)
		for _, lineEnd := range []string{"\n", "\r\n"} {
			files := map[string]string{file: strings.ReplaceAll(before, "\n", lineEnd)}
			maps.Copy(files, others)
			dir := fixtest.Write(t, files)
			edited := map[string]string{}
			if after != before {
				edited[file] = strings.ReplaceAll(after, "\n", lineEnd)
			}

			first := upgrade(t).Fix(t, language, dir)
			require.Equal(t, edited, first.Edited)
			require.ElementsMatch(t, left, slices.Compact(first.Left))

			second := upgrade(t).Fix(t, language, dir)
			assert.Empty(t, second.Edited)
			assert.Len(t, second.Left, len(first.Left))
		}
	})
}
