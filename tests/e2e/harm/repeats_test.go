package harm

import (
	"context"
	"errors"
	"strings"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

// A YAML program has no hooks and no debugger, so these tests make the engine's calls themselves.

const notePrefix = "/notes/"

// picky is a native provider whose Update always fails, and whose Check wants a prefix on the input parent.
type picky struct {
	native.Provider
	// updates has the new inputs of each Update.
	updates []engine.Map
}

func (*picky) Attach(context.Context, *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

func (*picky) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	resp := &pulumirpc.CheckResponse{Inputs: req.GetNews()}
	if parent := req.GetNews().GetFields()["parent"]; parent != nil {
		if !strings.HasPrefix(parent.GetStringValue(), notePrefix) {
			resp.Failures = []*pulumirpc.CheckFailure{{Reason: "parent is no note's ID"}}
		}
	}
	return resp, nil
}

func (p *picky) Update(_ context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	p.updates = append(p.updates, req.GetNews().AsMap())
	return nil, errors.New("try again")
}

// A session calls one provider process.
type session struct {
	t      *testing.T
	server pulumirpc.ResourceProviderServer
}

// newSession begins a run on the provider, behind a shim with one rule for notes unless the mode is bare.
func newSession(t *testing.T, provider *picky, m mode, rule string) session {
	t.Helper()
	s := session{t, provider}
	if m != bare {
		rules := "version: 1\nresources:\n  " + string(native.Note) + ": {rules: [" + rule + "]}\n"
		var err error
		s.server, err = shim.Wrap(provider, shim.WithRuleFile([]byte(rules)))
		require.NoError(t, err)
	}
	s.beginRun()
	return s
}

// beginRun is how a new engine greets a provider that is already running.
func (s session) beginRun() {
	s.t.Helper()
	host, err := engine.NewHost()
	require.NoError(s.t, err)
	s.t.Cleanup(host.Close)
	_, err = s.server.Attach(s.t.Context(), &pulumirpc.PluginAttach{Address: host.Address})
	require.NoError(s.t, err)
	_, err = s.server.Configure(s.t.Context(), &pulumirpc.ConfigureRequest{AcceptSecrets: true, SendsOldInputs: true})
	require.NoError(s.t, err)
}

func (s session) encode(m engine.Map) *structpb.Struct {
	s.t.Helper()
	encoded, err := structpb.NewStruct(m)
	require.NoError(s.t, err)
	return encoded
}

func noteURN(name string) string { return engine.Program{}.With(name, note(nil)).URN(name) }

func (s session) check(name string, stored, program engine.Map) *pulumirpc.CheckResponse {
	s.t.Helper()
	resp, err := s.server.Check(s.t.Context(),
		&pulumirpc.CheckRequest{Urn: noteURN(name), Olds: s.encode(stored), News: s.encode(program)})
	require.NoError(s.t, err)
	return resp
}

// plan checks and compares the note whose name is its ID, and returns the Update that would follow.
func (s session) plan(name string, stored, program engine.Map) *pulumirpc.UpdateRequest {
	s.t.Helper()
	olds, news := s.encode(stored), s.check(name, stored, program).GetInputs()
	_, err := s.server.Diff(s.t.Context(),
		&pulumirpc.DiffRequest{Urn: noteURN(name), Id: name, Olds: olds, OldInputs: olds, News: news})
	require.NoError(s.t, err)
	return &pulumirpc.UpdateRequest{Urn: noteURN(name), Id: name, Olds: olds, OldInputs: olds, News: news}
}

// An onError hook makes the engine repeat an Update, with no Check or Diff in between.
func TestRetriedUpdateSendsWhatTheFirstDid(t *testing.T) {
	t.Parallel()
	for name, program := range map[string]engine.Map{
		"an input is removed":               {"name": "a"},
		"one is removed, and another added": {"name": "a", "color": "red"},
	} {
		for _, m := range []mode{bare, linked} {
			t.Run(name+"/"+string(m), func(t *testing.T) {
				provider := &picky{}
				s := newSession(t, provider, m, "{rename: {from: body, to: text}}")
				update := s.plan("a", engine.Map{"name": "a", "body": "removed"}, program)
				for attempt := range 2 {
					_, err := s.server.Update(t.Context(), update)
					assert.ErrorContains(t, err, "try again", "attempt %d", attempt+1)
				}
				assert.Equal(t, []engine.Map{program, program}, provider.updates)
			})
		}
	}
}

// The next run may be for another stack, where the same text is no old ID.
func TestChangedIDIsForgottenWhenAnotherRunAttaches(t *testing.T) {
	t.Parallel()
	for _, m := range []mode{bare, linked} {
		t.Run(string(m), func(t *testing.T) {
			s := newSession(t, &picky{}, m, "{rewrite: {path: id, match: '([a-z]+)', to: '"+notePrefix+"$1'}}")
			accepted := func() bool {
				return len(s.check("b", nil, engine.Map{"name": "b", "parent": "a"}).GetFailures()) == 0
			}
			s.plan("a", engine.Map{"name": "a", "id": "a"}, engine.Map{"name": "a"})
			require.Equal(t, m == linked, accepted(), "in the run that changed the ID")
			s.beginRun()
			assert.False(t, accepted(), "in the next run")
		})
	}
}
