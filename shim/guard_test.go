package shim_test

import (
	"context"
	"fmt"
	"net"
	"testing"
	"testing/synctest"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

const (
	renamedURN  = thingURN + "2"
	formerThing = "acme:index/former:Former"
)

func identifying(identity migrate.Identity) shim.Option {
	return shim.WithRules(migrate.Set{Resources: map[tokens.Type]migrate.Resource{
		thing: {Identity: identity, Formerly: []tokens.Type{formerThing}},
	}})
}

// unchanged takes a resource through Check and Diff.
func (r *run) unchanged(s step) {
	s.news = s.inputs
	r.diff(r.checked(s))
}

func (r *run) created(urn, inputs string, preview bool) {
	r.t.Helper()
	_, err := r.Create(r.t.Context(), &pulumirpc.CreateRequest{Urn: urn, Properties: props(inputs), Preview: preview})
	require.NoError(r.t, err)
}

// keeps sends a Delete, and reports whether it was kept from the provider.
func (r *run) keeps(f *fake, s step) bool {
	r.t.Helper()
	before := len(received[*pulumirpc.DeleteRequest](f))
	_, err := r.Delete(r.t.Context(), s.deleteRequest())
	require.NoError(r.t, err)
	return len(received[*pulumirpc.DeleteRequest](f)) == before
}

func TestGuardLiveness(t *testing.T) {
	const inputs = `{'name':'a'}`
	other := step{urn: renamedURN, inputs: inputs, news: inputs}
	for why, c := range map[string]struct {
		before func(*run, *fake)
		kept   bool
	}{
		"Create":            {func(r *run, _ *fake) { r.created(renamedURN, inputs, false) }, true},
		"a replacement":     {func(r *run, _ *fake) { r.created(thingURN, inputs, false) }, true},
		"Check and Diff":    {func(r *run, _ *fake) { r.unchanged(other) }, true},
		"Create in preview": {func(r *run, _ *fake) { r.created(renamedURN, inputs, true) }, false},
		"Check alone":       {func(r *run, _ *fake) { r.check(other) }, false},
		"Diff alone":        {func(r *run, _ *fake) { r.diff(other.diffRequest()) }, false},
		"a later Check":     {func(r *run, _ *fake) { r.unchanged(other); r.check(other) }, false},
		"a later Delete":    {func(r *run, f *fake) { r.unchanged(other); require.False(r.t, r.keeps(f, other)) }, false},
		"another ID":        {func(r *run, _ *fake) { r.unchanged(step{urn: renamedURN, id: "2", inputs: inputs}) }, false},
		"another type":      {func(r *run, _ *fake) { r.created(otherURN, inputs, false) }, false},
		"a replacing Diff": {func(r *run, _ *fake) {
			r.diff(r.checked(step{urn: renamedURN, inputs: `{'name':'b'}`, news: inputs}))
		}, false},
		"a Create that fails halfway": {func(r *run, f *fake) {
			f.partial = true
			_, err := r.Create(r.t.Context(), &pulumirpc.CreateRequest{Urn: renamedURN, Properties: props(inputs)})
			require.Error(r.t, err)
		}, true},
	} {
		bothWays(t, why, func(t *testing.T, start starter) {
			f := &fake{replaces: []string{"name"}}
			r := start(t, f)
			c.before(r, f)
			require.Equal(t, c.kept, r.keeps(f, step{inputs: inputs}))
		})
	}
}

func TestGuardTakesAnEnginesDeleteOfAnUnchangedResourceForAnOlderCopy(t *testing.T) {
	engine, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer engine.Close()
	f := &fake{handshake: &pulumirpc.ProviderHandshakeResponse{}}
	r, s := start(t, f), step{inputs: `{'name':'a'}`, news: `{'name':'a'}`}
	_, err = r.Handshake(t.Context(), &pulumirpc.ProviderHandshakeRequest{EngineAddress: engine.Addr().String()})
	require.NoError(t, err)
	r.unchanged(s)
	require.True(t, r.keeps(f, s))
	r.check(s)
	require.False(t, r.keeps(f, s), "the engine checks again before it replaces")
}

func TestGuardIdentity(t *testing.T) {
	const a = `{'user':'a'}`
	byUser := migrate.Identity{Paths: []string{"user"}}
	anyCase := migrate.Identity{Paths: byUser.Paths, IgnoreCase: true}
	for why, c := range map[string]struct {
		identity     migrate.Identity
		live, doomed step
		kept         bool
	}{
		"an edit":            {live: step{inputs: `{'user':'a','note':1}`}, doomed: step{inputs: a}, kept: true},
		"the placeholder ID": {live: step{id: "missing ID", inputs: a}, doomed: step{id: "missing ID", inputs: a}},
		"whatever the IDs":   {byUser, step{id: "2", inputs: a}, step{inputs: a}, true},
		"other values":       {byUser, step{inputs: `{'user':'b'}`}, step{inputs: a}, false},
		"absent":             {byUser, step{inputs: `{}`}, step{inputs: `{}`}, false},
		"empty":              {byUser, step{inputs: `{'user':''}`}, step{inputs: `{'user':''}`}, false},
		"unknown":            {byUser, step{inputs: `{'user':?}`}, step{inputs: `{'user':?}`}, false},
		"one is secret":      {byUser, step{inputs: `{'user':secret('a')}`}, step{inputs: a}, true},
		"letter case":        {byUser, step{inputs: `{'user':'A'}`}, step{inputs: a}, false},
		"ignoreCase":         {anyCase, step{inputs: `{'user':'A'}`}, step{inputs: a}, true},
		"none":               {migrate.Identity{None: true}, step{inputs: a}, step{inputs: a}, false},
		"formerly":           {live: step{inputs: a}, doomed: step{urn: "urn:pulumi:dev::app::" + formerThing + "::web", inputs: a}, kept: true},
	} {
		t.Run(why, func(t *testing.T) {
			f := &fake{replaces: []string{"user"}}
			r := start(t, f, identifying(c.identity))
			c.live.urn = renamedURN
			r.unchanged(c.live)
			require.Equal(t, c.kept, r.keeps(f, c.doomed))
		})
	}
	t.Run("changed by an Update", func(t *testing.T) {
		f := &fake{}
		r := start(t, f, identifying(byUser))
		req := r.checked(step{urn: renamedURN, inputs: a, news: `{'user':'b'}`})
		r.diff(req)
		r.update(req)
		require.False(t, r.keeps(f, step{inputs: a}))
		require.True(t, r.keeps(f, step{inputs: `{'user':'b'}`}))
	})
}

func TestGuardWarningsHoldNoSecret(t *testing.T) {
	// Quoting changes the tab, and must not hide the secret from redaction.
	s := step{id: "hush\thush", inputs: `{'user':secret('hush\thush')}`}
	for _, identity := range []migrate.Identity{{}, {Paths: []string{"user"}}} {
		f := &fake{}
		r, live := start(t, f, identifying(identity)), s
		live.urn = renamedURN
		r.unchanged(live)
		require.True(t, r.keeps(f, s))
		require.Contains(t, r.logged(), "warning: kept")
		require.NotContains(t, r.logged(), "hush")
		f.requireNoMarks(t)
	}
}

func TestGuardGivesNoAliasToANameInUse(t *testing.T) {
	f := &fake{}
	r, s := start(t, f), step{inputs: `{'name':'a'}`, news: `{'name':'b'}`}
	r.created(renamedURN, s.inputs, false)
	r.check(s)
	require.True(t, r.keeps(f, s))
	require.NotContains(t, r.logged(), "aliases")
}

func TestGuardDeletesDespiteAReplacingDifference(t *testing.T) {
	f := &fake{replaces: []string{"name"}}
	r := start(t, f)
	r.created(renamedURN, `{'name':'b'}`, false)
	require.False(t, r.keeps(f, step{inputs: `{'name':'a'}`}))
	require.Regexp(t, "warning: deleting .* declare an `identity`", r.logged())
}

func TestGuardFindsARenameAmongManyEqualIDs(t *testing.T) {
	f := &fake{replaces: []string{"n"}}
	r := start(t, f)
	for n := 10; n < 50; n++ {
		r.created(fmt.Sprint(thingURN, n), fmt.Sprintf(`{'n':%d}`, n), false)
	}
	require.True(t, r.keeps(f, step{inputs: `{'n':49}`}))
}

func TestGuardIsDisabledOnItsOwn(t *testing.T) {
	for disabled, kept := range map[string]bool{"migrate": true, "guard": false} {
		for _, identity := range []migrate.Identity{{}, {Paths: []string{"name"}}} {
			t.Setenv("STATESHIM_DISABLE", disabled)
			f := &fake{}
			r := start(t, f, identifying(identity))
			r.created(renamedURN, `{'name':'a'}`, false)
			require.Equal(t, kept, r.keeps(f, step{inputs: `{'name':'a'}`}), disabled)
		}
	}
}

// held is a provider whose Creates and Deletes last until release is closed.
type held struct {
	*fake
	release chan struct{}
}

func (h held) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	defer func() { <-h.release }()
	return h.fake.Create(ctx, req)
}

func (h held) Delete(ctx context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	defer func() { <-h.release }()
	return h.fake.Delete(ctx, req)
}

func TestGuardOrdersCreateAndDeleteOfOneObject(t *testing.T) {
	for why, c := range map[string]struct {
		created       string
		deleteFirst   bool
		atOnce, total int
	}{
		"a Delete waits and is skipped": {"a", false, 1, 1},
		"a Create waits":                {"a", true, 1, 2},
		"an unrelated Delete goes on":   {"b", false, 2, 2},
		"an unrelated Create goes on":   {"b", true, 2, 2},
	} {
		for _, identity := range []migrate.Identity{{}, {Paths: []string{"name"}}} {
			t.Run(fmt.Sprint(why, identity.Paths), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					h := held{&fake{replaces: []string{"name"}}, make(chan struct{})}
					server, err := shim.Wrap(h, identifying(identity))
					require.NoError(t, err)
					begun := func() int {
						return len(received[*pulumirpc.CreateRequest](h.fake)) + len(received[*pulumirpc.DeleteRequest](h.fake))
					}
					results := make(chan error, 2)
					for _, deletes := range []bool{c.deleteFirst, !c.deleteFirst} {
						go func() {
							var err error
							if deletes {
								_, err = server.Delete(t.Context(), step{inputs: `{'name':'a'}`}.deleteRequest())
							} else {
								_, err = server.Create(t.Context(), &pulumirpc.CreateRequest{Urn: renamedURN, Properties: props(`{'name':'` + c.created + `'}`)})
							}
							results <- err
						}()
						synctest.Wait()
					}
					atOnce := begun()
					close(h.release)
					require.NoError(t, <-results)
					require.NoError(t, <-results)
					require.Equal(t, c.atOnce, atOnce)
					require.Equal(t, c.total, begun())
				})
			})
		}
	}
}
