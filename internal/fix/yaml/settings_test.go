package yaml_test

import (
	"testing"

	"github.com/stateshim/stateshim/internal/fix/yaml"
)

func TestStackSettings(t *testing.T) {
	for _, w := range []way{
		{"only the package's keys change", `
 encryptionsalt: v1:abc
 config:
<  acme:title: a # ours
<  "acme:config:zone": north
<  acme:etag: a
>  acme:label: a # ours
>  "acme:config:zones": [north]
   acme-native:title: a
   shop:title: a`},
		{"secrets stay as they are", `
 config:
<  acme:title:
>  acme:label:
     secure: v1:AAAA+/==
<  acme:user: ann
<  acme:password:
<    secure: v1:BBBB+/==
<  acme:rule:
<    ip:
<      secure: v1:CCCC
>  acme:login:
>    secret: {secure: v1:BBBB+/==}
>    name: ann
>  acme:rules:
>    - address:
>        secure: v1:CCCC`},
		{"JSON in a string is listed", `
 config:
!  acme:rule: '{"ip": "a"}'
!  acme:hosts: '["a"]'`},
		{"a secret that may hold JSON is listed", `
 config:
!  acme:hosts: {secure: v1:AAAA}
!  acme:proxy: {secure: v1:BBBB}
<  acme:zone: {secure: v1:CCCC}
>  acme:zones: [{secure: v1:CCCC}]`},
		{"a key that is merged in and overridden", `
<base: &base {acme:title: a}
>base: &base {acme:label: a}
 config:
   <<: *base
<  acme:title: b
>  acme:label: b`},
		{"an environment is listed", `
!environment: [shared]`},
		{"a file that is not YAML is listed", `
!config: [`},
		{"an empty file", ``},
	} {
		w.check(t, yaml.Settings{}, "stacks/Pulumi.eu.prod.yaml", map[string]string{
			"Pulumi.yaml":     "name: shop\nruntime: go\nstackConfigDir: stacks\n",
			"Pulumi.old.yaml": "config: {acme:title: a}",
		})
	}
}

func TestProjectConfig(t *testing.T) {
	const head = `
 name: shop
 runtime: python
 config:
`
	for _, w := range []way{
		{"under value", head + `<  acme:title: {value: a}
<  acme:rule:
>  acme:label: {value: a}
>  acme:rules:
     value:
<      ip: a
<  acme:user:
<    value: ann
>      - address: a
>  acme:login:
>    value:
>      name: ann`},
		{"in short", head + `<  acme:zone: north
<  acme:user: ann
>  acme:zones: [north]
>  acme:login:
>    value:
>      name: ann`},
		{"an object that would need value is listed", head + `!  acme:limits: [{ip: a}]`},
	} {
		w.check(t, yaml.Settings{}, "Pulumi.yaml", nil)
	}
}
