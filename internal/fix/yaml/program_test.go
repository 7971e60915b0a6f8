package yaml_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/fixtest"
	"github.com/stateshim/stateshim/internal/fix/rewrite"
	"github.com/stateshim/stateshim/internal/fix/source"
	"github.com/stateshim/stateshim/internal/fix/yaml"
)

const project = "name: shop\nruntime: yaml\n"

const site = `
 resources:
   site:
     type: acme:web:Site
`

func checkPrograms(t *testing.T, ways []way) {
	for _, w := range ways {
		w.check(t, yaml.Program{}, "Main.yaml", map[string]string{"Pulumi.yaml": project})
	}
}

func TestLayouts(t *testing.T) {
	checkPrograms(t, []way{
		{"comments, quotes and wide characters stay", site + `     properties:
       # the title
<      title:   "größe 日本" # stays
<      'zone': north
<      port: "80"
>      label:   "größe 日本" # stays
>      'zones': [north]
>      port: 80`},
		{"a block goes into a list", site + `     properties:
<      rule:
<        ip: a # one
<        note: |
<          two
>      rules:
>        - address: a # one
>          note: |
>            two

<            three
>              three
       name: x`},
		{"text that brackets would break goes into a block list", site + `     properties:
<      zone: a, b
>      zones:
>        - a, b`},
		{"block text goes into a list", site + `     properties:
<      zone: >-2
<          a
<        b
>      zones:
>        - >-2
>            a
>          b`},
		{"block lists are unwrapped", site + `     properties:
<      limits:
<        - ip: a
<          note: b
<      hosts:
<        - a.test # ours
>      limit:
>        ip: a
>        note: b
>      host: a.test # ours`},
		{"lists that are not indented are unwrapped", site + `     properties:
<      limits:
<      - ip: a
>      limit:
>        ip: a
         note: b
<      hosts: # ours
<      - a.test
>      host: # ours
>        a.test`},
		{"fields go into new objects", site + `     properties:
<      user: ann
<      proxy:
<        ip: a
<      password:
<        fn::secret: p, q
>      login:
>        secret: {fn::secret: "p, q"}
>        name: ann
>      network:
>        outbound:
>          proxy:
>            ip: a`},
		{"fields join an object", site + `     properties:
<      user: ann
       login:
         realm: r # ours
>        name: ann`},
		{"a moved value has its read edited", site + `   other:
     type: acme:web:Site
     properties:
<      user: ann
<      password: ${site.title}
>      login:
>        secret: ${site.label}
>        name: ann`},
		{"dead inputs go", site + `     properties:
<      etag: a
       # kept
       name: x
<      legacy: b`},
		{"the last inputs leave an empty object", site + `<    properties:
<      etag: a
<      legacy: b
>    properties: {}`},
		{"flow style", site + `<    properties: {é: 日, etag: a, rule: {ip: a}, hosts: [ h, ], user: u, password: p, legacy: b}
>    properties: {é: 日, rules: [{address: a}], host: h, login: {secret: p, name: u}}`},
		{"JSON", `
 {"resources": {"site": {
 	"type": "acme:web/site:Site",
 	"properties": {
<		"etag": "a",
<		"user":"\u00e9\"",
 		"login": {
<			"realm": "r"
>			"realm": "r",
>			"name": "\u00e9\""
 		},
<		"limits": [
<			{
<				"ip": "a"
<			}
<		],
<		"legacy": null
>		"limit": {
>			"ip": "a"
>		}
 	}
 }}}`},
		{"an explicit key is listed", site + `     properties:
!      ? title
       : a`},
		{"a list of two is listed", site + `     properties:
!      hosts: [a, b]`},
	})
}

func TestWaysToInputs(t *testing.T) {
	checkPrograms(t, []way{
		{"every form of a type", `
 Resources:
<  a: {Type: "acme:web/site:Site", Properties: {title: a}}
<  b: {type: "pulumi:providers:acme", properties: {title: a}}
<  c: {type: acme:Record}
<  d: {type: acme:index:Record}
<  e: {type: 'acme:index/record:Record'}
>  a: {Type: "acme:web/site:Site", Properties: {label: a}}
>  b: {type: "pulumi:providers:acme", properties: {label: a}}
>  c: {type: acme:Entry}
>  d: {type: acme:index:Entry}
>  e: {type: 'acme:index/entry:Entry'}
   f: {type: other:web:Site, properties: {title: a}}`},
		{"the state of a get, and options", site + `     get:
       id: a
<      state: {title: a}
>      state: {label: a}
     options:
<      ignoreChanges: [name, title, rule.ip]
>      ignoreChanges: [name, label, "rules[0].address"]
       additionalSecretOutputs:
<        - password
>        - login.secret`},
		{"a component has its own names", site + ` components:
   shop:
     resources:
       site: {type: acme:Note}
<      inner: {type: acme:web:Site, properties: {title: a}}
>      inner: {type: acme:web:Site, properties: {label: a}}
     outputs:
<      a: ${site.title} ${inner.title}
>      a: ${site.title} ${inner.label}`},
		{"invokes", `
 variables:
   long:
     fn::invoke:
       function: acme:web:getSite
<      arguments: {site_name: a}
<      return: site_name
>      arguments: {siteName: a}
>      return: siteName
   short:
     fn::acme:web:getSite:
<      site_name: a
>      siteName: a
 outputs:
<  a: ${short.site_name}
>  a: ${short.siteName}`},
		{"a return that would need an index is listed", `
 outputs:
   a:
     fn::invoke:
       function: acme:web:getSite
!      return: rule`},
		{"variables and secrets", site + `     properties: ${inputs}
 variables:
   inputs:
<    rule: ${rule}
<    hosts: {fn::secret: [a]}
>    rules:
>      - ${rule}
>    host: {fn::secret: a}
   rule:
<    fn::secret: {ip: a}
>    fn::secret: {address: a}`},
		{"a variable that is read by name is listed", site + `     properties: ${inputs}
 variables:
   inputs:
!    title: a
 outputs:
   a: the ${inputs.title}`},
		{"a variable that is also exported is listed", site + `     properties: ${inputs}
 variables:
!  inputs: {title: a}
 outputs:
   a: {fn::toJSON: "${inputs}"}`},
		{"a variable for types that disagree is listed", site + `     properties: ${inputs}
   note: {type: acme:Note, properties: "${inputs}"}
 variables:
!  inputs: {title: a}`},
		{"a variable that also goes into untyped data is listed", site + `     properties: ${inputs}
   note: {type: acme:Note, properties: {data: ["${inputs}"]}}
 variables:
!  inputs: {title: a}`},
		{"config is listed", site + `!    properties: ${inputs}
 config:
   inputs: {type: object}`},
		{"variables in a circle are listed", site + `!    properties: ${a}
 variables: {a: "${b}", b: "${a}"}`},
		{"anchors, aliases and merge keys", site + `     properties: &base
<      title: a
<      rule: &rule
<        ip: a
>      label: a
>      rules:
>        - &rule
>          address: a
   other:
     type: acme:web:Site
     properties:
       <<: [*base]
<      title: b
<      rule: *rule
>      label: b
>      rules: [*rule]`},
		{"an anchor that another package uses is listed", site + `!    properties: &base {title: a}
   other: {type: other:Thing, properties: *base}`},
	})
}

func TestReads(t *testing.T) {
	checkPrograms(t, []way{
		{"every style of string", site + ` outputs:
<  plain: é ${site.title} and $${site.title}
<    and ${site.rule.ip}
<  double: "\t\x41\"\
<    ${site[\"title\"]} ${site.limits[0].ip}"
<  single: 'it''s ${site.user}'
>  plain: é ${site.label} and $${site.title}
>    and ${site.rules[0].address}
>  double: "\t\x41\"\
>    ${site.label} ${site.limit.ip}"
>  single: 'it''s ${site.login.name}'
   block: | # ${site.title}
<    # ${site.zone}
>    # ${site.zones[0]}`},
		{"through variables", site + ` variables:
   same: ${site}
<  held: {all: ["${same.rule}"], limits: "${site.limits}"}
>  held: {all: ["${same.rules[0]}"], limits: "${site.limit}"}
 outputs:
<  a: ${held.all[0].ip} ${held.limits[0].ip}
>  a: ${held.all[0].address} ${held.limits.ip}`},
		{"a key, a builtin and the config", site + ` outputs:
   a:
<    ${site.title}: {fn::join: ["", ["${site.title}", "${acme:title}"]]}
>    ${site.label}: {fn::join: ["", ["${site.label}", "${acme:label}"]]}`},
		{"a list that is used whole is listed", site + ` outputs:
!  a: ${site.hosts}
!  b: ${site.etag}`},
	})
}

func TestWhereTheProgramIs(t *testing.T) {
	renamed := way{lines: `
<{"resources": {"a": {"type": "acme:web:Site", "properties": {"title": "a"}}}}
>{"resources": {"a": {"type": "acme:web:Site", "properties": {"label": "a"}}}}`}
	for file, others := range map[string]map[string]string{
		"Main.json":       {"Pulumi.yaml": project, "Main.yaml": ""},
		"infra/Main.yaml": {"Pulumi.yaml": project + "main: infra/"},
		"parts/web.yaml":  {"Pulumi.yaml": project + "packages: {parts: ./parts}", "parts/PulumiPlugin.yaml": "runtime: yaml"},
	} {
		renamed.name = file
		renamed.check(t, yaml.Program{}, file, others)
	}
}

func TestLinesAfterTheEdits(t *testing.T) {
	const text = `resources:
  site:
    type: acme:web:Site
    properties:
      etag: a
      user: ann
      password: ${site.title}
      zone: a, b
      hosts:
        - a
      legacy: b
outputs: {}`
	files := &source.Files{Dir: fixtest.Write(t, map[string]string{"Main.yaml": text})}
	p := source.Project{Project: &workspace.Project{}, Files: files}
	program, syntax, err := yaml.Program{}.Read(t.Context(), p, []string{"acme"})
	require.NoError(t, err)
	edits := rewrite.Plan(program, syntax, map[string]*facts.Package{"acme": upgrade(t).Facts(t)}).Edits
	edited, err := files.Edited(edits)
	require.NoError(t, err)

	line := files.LineAfter(source.Span{File: "Main.yaml", Start: strings.Index(text, "outputs")}, edits)
	assert.Equal(t, slices.Index(strings.Split(string(edited["Main.yaml"]), "\n"), "outputs: {}")+1, line)
}
