package openstack

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Region is the only region of [Swift].
const Region = "RegionOne"

// Swift is a fake of the container API on loopback. It is its own authentication service.
type Swift struct {
	url string

	mu         sync.Mutex
	containers map[string]http.Header
	requests   []string
}

// NewSwift serves until the test ends. It blanks the OS_ variables, which could name a real cloud.
func NewSwift(t testing.TB) *Swift {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "OS_") {
			t.Setenv(name, "")
		}
	}
	s := &Swift{containers: map[string]http.Header{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// Config points the provider at the fake. Other services would be looked up there too, and not found.
func (s *Swift) Config() resource.PropertyMap {
	return resource.NewPropertyMapFromMap(map[string]any{
		"authUrl": s.url + "/", "swauth": true, "userName": "tester", "password": "unchecked", "region": Region,
	})
}

// Put makes a container that has these headers.
func (s *Swift) Put(name string, headers http.Header) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.containers[name] = headers.Clone()
}

// Container returns a container's headers; nil if there is none.
func (s *Swift) Container(name string) http.Header {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.containers[name].Clone()
}

// Requests lists the method and path of every request so far.
func (s *Swift) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Swift) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r.Method+" "+r.URL.Path)
	if r.URL.Path == "/auth/v1.0" {
		w.Header().Set("X-Auth-Token", "token")
		w.Header().Set("X-Storage-Url", s.url+"/account/")
		return
	}
	name, isContainer := strings.CutPrefix(r.URL.Path, "/account/")
	if isContainer && r.Method == http.MethodPut && s.containers[name] == nil {
		s.containers[name] = http.Header{}
	}
	stored := s.containers[name]
	if stored == nil {
		http.NotFound(w, r)
		return
	}
	switch r.Method {
	case http.MethodDelete:
		delete(s.containers, name)
	case http.MethodHead:
		for key, values := range stored {
			w.Header()[key] = values
		}
	default:
		for key, values := range r.Header {
			if removed, remove := strings.CutPrefix(key, "X-Remove-"); remove {
				stored.Del("X-" + removed)
			} else if strings.HasPrefix(key, "X-") && key != "X-Auth-Token" {
				stored[key] = values
			}
		}
	}
	w.WriteHeader(http.StatusNoContent)
}
