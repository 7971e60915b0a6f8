package secrets_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value/testprops"
)

var props = testprops.Parse

func assertProps(t *testing.T, want string, got resource.PropertyMap, why string) {
	t.Helper()
	assert.Equal(t, testprops.Format(props(want)), testprops.Format(got), why)
}

func TestFollow(t *testing.T) {
	const pw = `'pw':{'$secret':'abc'}`
	for _, c := range []struct{ why, before, after, want string }{
		{"a name keeps its mark", `{` + pw + `}`, `{'pw':'abc'}`, `{` + pw + `}`},
		{"a short secret inside longer text", `{` + pw + `}`, `{'pw':'abc','url':'u:abc@h'}`, `{` + pw + `,'url':{'$secret':'u:abc@h'}}`},
		{"an unrelated value stays plain", `{` + pw + `}`, `{'pw':'abc','n':'other'}`, `{` + pw + `,'n':'other'}`},
		{"a secret that is gone may be encoded", `{` + pw + `,'k':1}`, `{'e':'YWJj','k':1}`, `{'e':{'$secret':'YWJj'},'k':1}`},
		{
			"a key with two underscores is data", `{'env':{'__TOKEN':{'$secret':'abc'}}}`, `{'env':{'__TOKEN':'abc'},'c':'abc'}`,
			`{'env':{'__TOKEN':{'$secret':'abc'}},'c':{'$secret':'abc'}}`,
		},
		{
			"the keys of a secret map are secret", `{'m':{'$secret':{'ann':'x'}}}`, `{'m':{'ann':'x'},'users':['ann']}`,
			`{'m':{'$secret':{'ann':'x'}},'users':{'$secret':['ann']}}`,
		},
		{
			"a secret that becomes a key hides its whole map", `{` + pw + `,'m':{'a':1}}`, `{'pw':'abc','m':{'a':1,'abc':2}}`,
			`{` + pw + `,'m':{'$secret':{'a':1,'abc':2}}}`,
		},
		{"a changed ID is no secret because another is gone", `{` + pw + `,'id':'1'}`, `{'id':'/x/1'}`, `{'id':'/x/1'}`},
		{"but it is if it holds one", `{` + pw + `,'id':'1'}`, `{'id':'/abc/1'}`, `{'id':{'$secret':'/abc/1'}}`},
	} {
		assertProps(t, c.want, secrets.Follow(props(c.before), props(c.after)), c.why)
	}
}

func TestNewInID(t *testing.T) {
	hidden := secrets.Of(props(`{'a':{'$secret':'user'},'b':{'$secret':'hunter2'}}`))
	assert.True(t, hidden.NewInID("1", "user:1"))
	assert.True(t, hidden.NewInID("1", "xhunter2x"))
	assert.False(t, hidden.NewInID("1", "/users/1"), "a short secret inside a word is chance")
	assert.False(t, hidden.NewInID("user:1", "/x/user:1"), "the old ID showed it already")
}

func TestRedact(t *testing.T) {
	hidden := secrets.Of(props(`{'a':{'$secret':{'ann':'a<c'}},'b':{'$secret':true},'c':{'$secret':'x'}}`))
	assert.Equal(t, `[secret] has [secret] and [secret], "[secret]"; true, next`,
		hidden.Redact(`ann has a<c and a\u003cc, "x"; true, next`))
}

func TestExit(t *testing.T) {
	moved := func(resource.PropertyKey) bool { return true }
	stored := props(`{'old':{'$secret':'hunter2'}}`)
	for _, c := range []struct {
		why         string
		exit        secrets.Exit
		state, want string
	}{
		{"the provider renames an output", secrets.Exit{Stored: stored, Sent: stored}, `{'new':'hunter2','n':1}`, `{'new':{'$secret':'hunter2'},'n':1}`},
		{"with nothing moved, the engine decides", secrets.Exit{Stored: stored, Sent: stored}, `{'old':'rotated'}`, `{'old':'rotated'}`},
		{"a moved mark stays", secrets.Exit{Stored: stored, Sent: stored, MayHaveMoved: moved}, `{'old':'rotated'}`, `{'old':{'$secret':'rotated'}}`},
		{"an upgrader encodes it", secrets.Exit{Stored: stored, Sent: stored, Upgraded: true}, `{'e':'aHVu'}`, `{'e':{'$secret':'aHVu'}}`},
		{"marks by name", secrets.Exit{Like: stored}, `{'old':'x','n':1}`, `{'old':{'$secret':'x'},'n':1}`},
	} {
		assertProps(t, c.want, c.exit.Protect(props(c.state)), c.why)
	}
}
