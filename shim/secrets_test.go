package shim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

func TestKeptNameThatIsSecretUnderOneNameIsRepairedOnce(t *testing.T) {
	const partly, wholly = `{'token':'TOK1','password':secret('pw')}`, `secret({'token':'TOK1','password':'pw'})`
	for name, c := range map[string]struct{ from, to, stored, exposed string }{
		"the old name":                    {"old", "new", `'old':secret('TOK1'),'new':'TOK1'`, "new"},
		"the new name":                    {"old", "new", `'old':'TOK1','new':secret('TOK1')`, "old"},
		"beside another secret":           {"old", "new.token", `'old':secret('TOK1'),'new':` + partly, "new"},
		"the old name, around the other":  {"old", "new", `'old':` + wholly + `,'new':` + partly, "new"},
		"the new name, around the other":  {"old", "new", `'old':` + partly + `,'new':` + wholly, "old"},
		"beside the same text":            {"old", "new.token", `'old':secret('TOK1'),'new':{'user':'TOK1','token':'TOK1'}`, "new"},
		"not where both have equal marks": {"old", "new", `'old':{'a':true,'b':secret(true)},'new':{'a':true,'b':secret(true)}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			keeping := func() *run {
				return start(t, &fake{computed: []string{"old", "new"}}, rules(migrate.Rename(c.from, c.to).Keep()))
			}
			r := keeping()
			req := r.checked(step{inputs: `{'a':1}`, outputs: `{'a':1,` + c.stored + `}`, news: `{'a':1}`})
			if c.exposed != "" {
				requireStateOnly(t, r.diff(req))
				require.Contains(t, r.logged(), "warning: "+c.exposed+" is stored in plain text")
				require.NotContains(t, r.logged(), "TOK1")
				req.Olds = r.update(req)
				require.NotContains(t, strings.ReplaceAll(plainText(t, req.Olds), "user:TOK1", ""), "TOK1")
				r = keeping()
			}
			require.Equal(t, none, r.diff(req).GetChanges())
			require.Empty(t, r.logged())
		})
	}
}

func TestMovedSecretAroundASecretInputSurvivesARealUpdate(t *testing.T) {
	r := start(t, &fake{computed: []string{"login"}}, rules(migrate.Rename("auth", "login")))
	outputs := r.update(r.checked(step{
		inputs: `{'a':1,'auth':{'password':secret('pw')}}`, news: `{'a':2,'login':{'password':secret('pw')}}`,
		outputs: `{'a':1,'auth':secret({'token':'TOK1','password':'pw'})}`,
	}))
	require.Contains(t, outputs.String(), "TOK1")
	require.NotContains(t, plainText(t, outputs), "TOK1")
}

func TestMovedSecretSurvivesLaterUpdates(t *testing.T) {
	migrated := step{inputs: `{'a':1}`, outputs: `{'a':1,'new':secret('hunter2'),` + version1 + `}`, news: `{'a':2}`}
	for name, c := range map[string]struct {
		option shim.Option
		want   string
	}{
		"upgrader": {moving("old", "new"), `secret('hunter2')`},
		"default":  {rules(migrate.Default("new", migrate.From("old"))), `secret('hunter2')`},
		"template": {rules(migrate.Default("new", migrate.Template("{old}"))), `secret('hunter2')`},
		"function": {rules(migrate.Func("move", func(m resource.PropertyMap) (resource.PropertyMap, error) { return m, nil })), `secret('hunter2')`},
		"refresh":  {rules(migrate.Refresh().When(migrate.Missing("new"))), `secret('hunter2')`},
		// The engine decides, as it does without the shim.
		"nothing moves there": {rules(migrate.Rename("old", "other")), `'hunter2'`},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, &fake{computed: []string{"new", "__meta"}}, c.option)
			requireProps(t, `{'a':2,'new':`+c.want+`,`+version1+`}`, r.update(r.checked(migrated)))
		})
	}
}

func TestInputThatIsNoLongerSecretTakesItsOutputAlong(t *testing.T) {
	r := start(t, &fake{computed: []string{"__meta"}}, moving("old", "new"))
	s := step{inputs: `{'a':1,'new':secret('x')}`, outputs: `{'a':1,'new':secret('x'),` + version1 + `}`, news: `{'a':2,'new':'x'}`}
	requireProps(t, `{'a':2,'new':'x',`+version1+`}`, r.update(r.checked(s)))
}

func TestMovedSecretOutlivesItsInput(t *testing.T) {
	r := start(t, &fake{computed: []string{"new"}}, rules(migrate.Rename("old", "new")))
	s := step{inputs: `{'a':1,'new':secret('x')}`, news: `{'a':2}`}
	requireProps(t, `{'a':2,'new':secret('x')}`, r.update(r.checked(s)))
}

func TestCopyOfAnInputThatBecomesSecretInTheSameRun(t *testing.T) {
	r := start(t, &fake{computed: []string{"url"}}, rules(migrate.Default("url", migrate.Template("u:{pw}@h"))))
	req := r.checked(step{inputs: `{'pw':'hunter2'}`, news: `{'pw':secret('hunter2')}`})
	requireStateOnly(t, r.diff(req))
	requireProps(t, `{'pw':secret('hunter2'),'url':secret('u:hunter2@h')}`, r.update(req))
}

func TestCopyBesideAnInputThatBecomesSecretInTheSameRun(t *testing.T) {
	r := start(t, &fake{computed: []string{"login"}},
		rules(migrate.Rename("pw", "login.pw"), migrate.Default("login.url", migrate.Template("u:{login.pw}@h")).OnlyOutputs()))
	req := r.checked(step{inputs: `{'pw':'hunter2'}`, news: `{'login':{'pw':secret('hunter2')}}`})
	requireStateOnly(t, r.diff(req))
	outputs := r.update(req)
	require.Contains(t, outputs.String(), "u:hunter2@h")
	require.NotContains(t, plainText(t, outputs), "hunter2")
}

func TestMovedSecretInAListThatComesBackInAnotherOrder(t *testing.T) {
	for before, after := range map[string]string{"TOK1": "TOK1", "T1": "T1", "expired": "rotated"} {
		r := start(t, &fake{}, rules(migrate.Rename("members", "users")))
		outputs := r.update(r.checked(step{
			inputs: `{}`, outputs: `{'members':[{'token':secret('` + before + `')},{'token':'none'}]}`,
			news: `{'users':[{'token':'none'},{'token':'` + after + `'}]}`,
		}))
		require.Contains(t, outputs.String(), after)
		require.NotContains(t, plainText(t, outputs), after)
	}
}

func TestSecretThatAReadReshapes(t *testing.T) {
	for name, c := range map[string]struct{ stored, found, want string }{
		"into a list":      {`{'key':secret({'pin':7})}`, `{'keys':[{'pin':7}]}`, `{'keys':secret([{'pin':7}])}`},
		"into its element": {`{'pins':secret([7])}`, `{'pin':7}`, `{'pin':secret(7)}`},
		"inside an object": {`{'a':{'pin':secret(7),'b':1}}`, `{'a':{'pins':[7],'b':1}}`, `{'a':{'pins':secret([7]),'b':1}}`},
		"under any name":   {`{'auth':secret({'pw':'hunter2'})}`, `{'logins':['hunter2']}`, `{'logins':secret(['hunter2'])}`},
		"not by chance":    {`{'auths':secret([{'on':true,'pw':'x'}])}`, `{'rules':[{'on':true}]}`, `{'rules':[{'on':true}]}`},
		"not a stranger":   {`{'pin':secret(7)}`, `{'size':8}`, `{'size':8}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, &fake{cloud: &pulumirpc.ReadResponse{Id: "1", Properties: props(c.found)}})
			requireProps(t, c.want, r.read(step{inputs: `{}`, outputs: c.stored}).GetProperties())
		})
	}
}

func TestSecretInputThatAReadRenames(t *testing.T) {
	found := props(`{'new':'hunter2'}`)
	read := start(t, &fake{cloud: &pulumirpc.ReadResponse{Id: "1", Properties: found, Inputs: found}}).read(step{inputs: `{'old':secret('hunter2')}`})
	requireProps(t, `{'new':secret('hunter2')}`, read.GetProperties())
	requireProps(t, `{'new':secret('hunter2')}`, read.GetInputs())
}

func TestPanicQuotesASecretThatARuleHasSplit(t *testing.T) {
	panics := func(m resource.PropertyMap) { panic("bad " + m["keys"].ArrayValue()[0].StringValue()) }
	for name, culprit := range map[string]shim.Option{
		"upgrader": upgrading(panics),
		"function": rules(migrate.Func("f", func(m resource.PropertyMap) (resource.PropertyMap, error) { panics(m); return m, nil })),
	} {
		r := start(t, &fake{}, rules(migrate.Split("keys", ",")), culprit)
		_, err := r.Diff(t.Context(), step{inputs: `{}`, outputs: `{'keys':secret('hunter2,swordfish')}`, news: `{}`}.diffRequest())
		require.ErrorContains(t, err, "panicked: bad [secret]", name)
	}
}

// plainText is what state would show of properties.
func plainText(t *testing.T, s *structpb.Struct) string {
	t.Helper()
	properties, err := rpc.Decode(s)
	require.NoError(t, err)
	return fmt.Sprint(properties.MapRepl(nil, func(v resource.PropertyValue) (any, bool) { return "[secret]", v.IsSecret() }))
}
