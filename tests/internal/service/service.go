// Package service is a stand-in for Pulumi Cloud on loopback. It answers the calls of the CLI's own client, and
// announces no capabilities, so the CLI uses their plainest forms.
package service

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
)

// The organizations that the user belongs to.
const (
	// Personal is the default one.
	Personal = "alex"
	Company  = "acme"
)

// A Call is a kind of request that a test can step in at.
type Call string

const stackPath = "/api/stacks/{org}/{project}/{stack}"

// The calls, as their routes.
const (
	List     Call = "GET /api/user/stacks"
	Import   Call = "POST " + stackPath + "/import"
	Poll     Call = "GET " + stackPath + "/update/{update}"
	Complete Call = "POST " + stackPath + "/update/{update}/complete"
)

// A Service holds stacks in memory.
type Service struct {
	url string

	mu      sync.Mutex
	stacks  map[string]*stack
	before  map[Call]func()
	failing map[Call]bool
}

// Start serves until the test ends. The test fails if the CLI asks for another host, or for a route that is missing here.
func Start(t testing.TB) *Service {
	s := &Service{stacks: map[string]*stack{}, before: map[Call]func(){}, failing: map[Call]bool{}}
	mux := http.NewServeMux()
	for call, answer := range s.routes() {
		mux.Handle(string(call), s.handler(t, call, answer))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, route := mux.Handler(r); route == "" || r.URL.Host != "" {
			t.Errorf("the stand-in does not serve %s %s", r.Method, r.URL)
			http.NotFound(w, r)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// Env logs the CLI in. It also makes the service the proxy for all but loopback, so that no request leaves the machine.
func (s *Service) Env() []string {
	return []string{
		"PULUMI_BACKEND_URL=" + s.url, "PULUMI_API=" + s.url, "PULUMI_ACCESS_TOKEN=stand-in",
		"HTTP_PROXY=" + s.url, "HTTPS_PROXY=" + s.url, "PULUMI_DISABLE_REGISTRY_RESOLVE=true",
	}
}

// Before runs a function ahead of the next call of a kind. Other calls are served meanwhile.
func (s *Service) Before(call Call, do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before[call] = do
}

// Fail answers every later call of a kind with a server error.
func (s *Service) Fail(call Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failing[call] = true
}

type request struct {
	*http.Request
	body []byte
}

// An answerer runs under the service's lock. Its reply is sent as JSON, and a refusal with its status.
type answerer func(request) (reply any, err error)

func refusal(status int, message string) error {
	return &apitype.ErrorResponse{Code: status, Message: message}
}

func (s *Service) routes() map[Call]answerer {
	const update = stackPath + "/update/{update}"
	return map[Call]answerer{
		"GET /api/user":                       user,
		"GET /api/user/organizations/default": constant(apitype.GetDefaultOrganizationResponse{GitHubLogin: Personal}),
		"GET /api/capabilities":               constant(apitype.CapabilitiesResponse{}),

		"POST /api/esc/environments/{org}/yaml/open":     constant(map[string]string{"id": "session"}),
		"GET /api/esc/environments/{org}/yaml/open/{id}": constant(struct{}{}), // every environment is empty

		List:                                     s.list,
		"POST /api/stacks/{org}/{project}":       s.create,
		"GET " + stackPath:                       s.onStack((*stack).describe),
		"GET " + stackPath + "/export":           s.onStack((*stack).export),
		"GET " + stackPath + "/export/{version}": s.onStack((*stack).exportVersion),
		"GET " + stackPath + "/updates":          s.onStack((*stack).listHistory),

		"POST " + stackPath + "/encrypt":                      s.onStack((*stack).encrypt),
		"POST " + stackPath + "/decrypt":                      s.onStack((*stack).decrypt),
		"POST " + stackPath + "/batch-decrypt":                s.onStack((*stack).decryptBatch),
		"POST " + stackPath + "/decrypt/log-decryption":       constant(struct{}{}),
		"POST " + stackPath + "/decrypt/log-batch-decryption": constant(struct{}{}),

		Import:                             s.onStack((*stack).beginImport),
		"POST " + stackPath + "/{kind}":    s.onStack((*stack).createUpdate),
		"POST " + update:                   s.onUpdate((*stack).start),
		"PATCH " + update + "/checkpoint":  s.onUpdate((*stack).checkpoint),
		"POST " + update + "/events/batch": constant(struct{}{}),
		"POST " + update + "/renew_lease":  constant(apitype.RenewUpdateLeaseResponse{Token: lease}),
		Complete:                           s.onUpdate((*stack).complete),
		Poll:                               s.onUpdate((*stack).poll),
	}
}

func constant[T any](reply T) answerer { return func(request) (any, error) { return reply, nil } }

func user(request) (any, error) {
	type account struct {
		Login         string    `json:"githubLogin"`
		Organizations []account `json:"organizations,omitempty"`
	}
	return account{Personal, []account{{Login: Personal}, {Login: Company}}}, nil
}

func (s *Service) handler(t testing.TB, call Call, answer answerer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := bodyOf(r)
		if err != nil {
			return // the CLI has ended without waiting for the answer
		}
		s.takeHook(call)()
		reply, err := s.locked(call, answer, request{r, body})
		if err != nil {
			refused := &apitype.ErrorResponse{Code: http.StatusBadRequest, Message: err.Error()}
			assert.ErrorAs(t, err, &refused, "the stand-in cannot follow %s", call)
			w.WriteHeader(refused.Code)
			reply = refused
		}
		_ = json.NewEncoder(w).Encode(reply) // likewise
	}
}

func (s *Service) takeHook(call Call) func() {
	s.mu.Lock()
	defer s.mu.Unlock()
	do, isSet := s.before[call]
	if !isSet {
		return func() {}
	}
	delete(s.before, call)
	return do
}

func (s *Service) locked(call Call, answer answerer, r request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failing[call] {
		return nil, refusal(http.StatusInternalServerError, "Internal Server Error")
	}
	return answer(r)
}

func bodyOf(r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(r.Body)
	}
	unpacked, err := gzip.NewReader(r.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unpacked)
}
