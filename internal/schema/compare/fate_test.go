package compare

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestResourceFate(t *testing.T) {
	const (
		old     = `"acme:a:Old":{}`
		aliased = `{"aliases":[{"type":"acme:a:Old"}]}`
		outputs = `{"properties":{"a":{},"b":{}}}`
	)
	for _, c := range []struct {
		why, old, new string
		want          Fate
	}{
		{"it stays", old, old, Fate{Kept: true}},
		{"it is gone", old, `"acme:a:Other":{}`, Fate{}},
		{"an alias is certain", old, `"acme:a:New":` + aliased, Fate{
			Successors: []Successor{{Token: "acme:a:New", Sign: Alias, IsNew: true}},
		}},
		{"an alias from a type that differed is not", old + `,"acme:a:New":` + outputs, `"acme:a:New":` + aliased, Fate{
			Successors: []Successor{{Token: "acme:a:New", Sign: Alias, Guess: true}},
		}},
		{"two aliases are rivals", old, `"acme:a:A":` + aliased + `,"acme:a:B":` + aliased, Fate{
			Successors: []Successor{
				{Token: "acme:a:A", Sign: Alias, IsNew: true, Contested: true},
				{Token: "acme:a:B", Sign: Alias, IsNew: true, Contested: true},
			},
		}},
		{"the name is in another module", old, `"acme:b:Old":{}`, Fate{
			Successors: []Successor{{Token: "acme:b:Old", Sign: SameName, Guess: true, IsNew: true}},
		}},
		{"the name is in two modules", old, `"acme:b:Old":{},"acme:c:Old":{}`, Fate{
			Successors: []Successor{
				{Token: "acme:b:Old", Sign: SameName, Guess: true, IsNew: true, Contested: true},
				{Token: "acme:c:Old", Sign: SameName, Guess: true, IsNew: true, Contested: true},
			},
		}},
		{"a new type has its outputs", `"acme:a:Old":` + outputs, `"acme:a:New":` + outputs, Fate{
			Successors: []Successor{{Token: "acme:a:New", Sign: SameOutputs, Guess: true, IsNew: true}},
		}},
	} {
		t.Run(c.why, func(t *testing.T) {
			old := parsed(t, `{"resources":{`+c.old+`}}`)
			now := parsed(t, `{"resources":{`+c.new+`}}`)
			assert.Equal(t, c.want, ForState(old, now).ResourceFate("acme:a:Old"))
			assert.Equal(t, c.want, ForPrograms(old, now).ResourceFate("acme:a:Old"))
		})
	}
}

func TestAnOldAliasMattersOnlyToPrograms(t *testing.T) {
	spec := parsed(t, `{"resources":{"acme:a:Old":{},"acme:a:New":{"aliases":[{"type":"acme:a:Old"}]}}}`)
	assert.Equal(t, Fate{Kept: true}, ForState(spec, spec).ResourceFate("acme:a:Old"))
	assert.Equal(t, Fate{Kept: true, Successors: []Successor{{Token: "acme:a:New", Sign: Alias}}},
		ForPrograms(spec, spec).ResourceFate("acme:a:Old"))
}

func TestANoticeNamesTheSuccessor(t *testing.T) {
	const before = "acme:index/getRecord:getRecord"
	const after = "acme:dns/getEntry:getEntry"
	now := parsed(t, `{"functions":{"`+after+`":{},"acme:index/getUse:getUse":{}}}`)
	for _, notice := range []string{
		"acme.index/getrecord.getRecord has been deprecated in favor of acme.dns/getentry.getEntry",
		"Use acme.dns.getEntry.",
		"Use the `acme_dns_entry` data source",
		"Use getEntry instead",
	} {
		old := parsed(t, `{"functions":{"`+before+`":{"deprecationMessage":"`+notice+`"}}}`)
		want := Fate{Deprecation: notice, Successors: []Successor{{Token: after, Sign: Notice, Guess: true, IsNew: true}}}
		assert.Equal(t, want, ForPrograms(old, now).FunctionFate(before))
		assert.Empty(t, ForState(old, now).FunctionFate(before).Successors)
	}
}

func TestANoticeOnATypeThatStays(t *testing.T) {
	old := parsed(t, `{"resources":{"acme:a:Old":{}}}`)
	now := parsed(t, `{"resources":{"acme:a:Old":{"deprecationMessage":"acme_a_old is now acme_a_new"},"acme:a:New":{}}}`)
	fate := ForPrograms(old, now).ResourceFate("acme:a:Old")
	assert.True(t, fate.Kept)
	assert.Equal(t, []Successor{{Token: "acme:a:New", Sign: Notice, Guess: true, IsNew: true}}, fate.Successors)
}

func TestAFunctionMovesToAnotherModule(t *testing.T) {
	old := parsed(t, `{"functions":{"acme:a:getZone":{}}}`)
	now := parsed(t, `{"functions":{"acme:b:getZone":{}}}`)
	assert.Equal(t, Fate{Successors: []Successor{{Token: "acme:b:getZone", Sign: SameName, Guess: true, IsNew: true}}},
		ForPrograms(old, now).FunctionFate("acme:a:getZone"))
}
