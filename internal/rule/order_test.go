package rule_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value/testprops"
)

var props = testprops.Parse

func TestKeepOrder(t *testing.T) {
	const delta = `'__pulumi_raw_state_delta':`
	for _, c := range []struct{ why, stored, upgraded, want string }{
		{"a set", `{'s':['b','c','a']}`, `{'s':['a','b','c']}`, `{'s':['b','c','a']}`},
		{"a list that an upgrader sorts", `{'list':['b','a']}`, `{'list':['a','b']}`, `{'list':['a','b']}`},
		{"a new element goes last", `{'s':['c','b']}`, `{'s':['a','b','c']}`, `{'s':['c','b','a']}`},
		{"a set that moves", `{'old':['b','a']}`, `{'o':{'s':['a','b']}}`, `{'o':{'s':['b','a']}}`},
		{"elements that change", `{'s':['two','one']}`, `{'s':['/x/one','/x/two']}`, `{'s':['/x/two','/x/one']}`},
		{
			"sets in a set whose fields are renamed", `{'s':[{'n':'y','in':[2,1]},{'n':'x'}]}`,
			`{'s':[{'name':'x','on':false},{'name':'y','in':[1,2]}]}`, `{'s':[{'name':'y','in':[2,1]},{'name':'x','on':false}]}`,
		},
		{
			"a set in an element, after one that goes", `{'s':[{'n':'x'},{'n':'y','in':[2,1]},{'in':[1,2]}]}`,
			`{'s':[{'n':'y','in':[1,2]}]}`, `{'s':[{'n':'y','in':[2,1]}]}`,
		},
		{
			"the delta follows", `{'s':[{'n':2},{'n':1}]}`,
			`{'s':[{'n':1},{'n':2}],` + delta + `{'obj':{'ps':{'s':{'arr':{'el':{'0':{'obj':{}},'1':{'map':{}}}}}}}}}`,
			`{'s':[{'n':2},{'n':1}],` + delta + `{'obj':{'ps':{'s':{'arr':{'el':{'0':{'map':{}},'1':{'obj':{}}}}}}}}}`,
		},
	} {
		got := rule.KeepOrder(props(c.stored), props(c.upgraded), func(path rule.Path) bool { return path[0] != "list" })
		assert.Equal(t, testprops.Format(props(c.want)), testprops.Format(got), c.why)
	}
}

func TestGraft(t *testing.T) {
	for _, c := range []struct {
		why, base, source string
		path              rule.Path
		want              string
	}{
		{"only the path", `{'zone':'a'}`, `{'zone':'b','origin':'o'}`, rule.Path{"origin"}, `{'zone':'a','origin':'o'}`},
		{"what the source lacks goes", `{'old':1,'n':1}`, `{'n':2}`, rule.Path{"old"}, `{'n':1}`},
		{"a mark stays", `{'k':{'$secret':1}}`, `{'k':'1'}`, rule.Path{"k"}, `{'k':{'$secret':'1'}}`},
		{"each element", `{'l':[{'a':1}]}`, `{'l':[{'a':2,'b':3}]}`, rule.Path{"l", "*", "b"}, `{'l':[{'a':1,'b':3}]}`},
		{"with the value in the way", `{'o':'text'}`, `{'o':{'b':3}}`, rule.Path{"o", "b"}, `{'o':{'b':3}}`},
	} {
		got := rule.Graft(props(c.base), props(c.source), []rule.Path{c.path})
		assert.Equal(t, testprops.Format(props(c.want)), testprops.Format(got), c.why)
	}
}
