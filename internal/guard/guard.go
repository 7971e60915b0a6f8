// Package guard remembers which objects are live in a run, so that the shim can tell when a Delete
// would destroy one of them.
package guard

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"google.golang.org/protobuf/types/known/structpb"
)

// A Resource is the state of one resource, as the engine has it.
type Resource struct {
	URN             resource.URN
	ID              string
	Inputs, Outputs *structpb.Struct
}

// A Key is what two resources have in common if they may be the same object.
type Key struct {
	Type  tokens.Type
	Value string
}

// A Survivor is a live resource that has a key in common with one that is to be deleted.
type Survivor struct {
	Resource
	// Same is false if the provider says that the two cannot be the same object after all.
	Same bool
	// Created means that this run made it.
	Created bool
	// Why says what they have in common.
	Why string
	// Provider is the provider resource that it belongs to, if the engine said.
	Provider resource.URN
}

// A Judge knows the resources of one provider process.
type Judge interface {
	// Survivors finds the live resources that doomed may be the same object as.
	Survivors(ctx context.Context, doomed Resource) ([]Survivor, error)
	// MayAdopt reports whether a Create could return the object of doomed.
	MayAdopt(ctx context.Context, creating, doomed Resource) bool
}

// A Group is the provider processes that can see each other's resources. A linked shim is alone in
// its group. The zero value is empty.
type Group struct {
	mu       sync.Mutex
	members  []*Member
	underWay map[*operation]bool
}

// A Member is the live resources of one provider process.
type Member struct {
	group *Group

	// Guarded by the group's lock:
	scope   string
	judge   Judge
	checked map[resource.URN]bool
	live    map[resource.URN]*liveResource
	byKey   map[Key]map[*liveResource]bool
}

type liveResource struct {
	Resource
	keys    []Key
	created bool
}

// Join adds a process to the group.
func (g *Group) Join() *Member {
	m := &Member{group: g}
	m.Reset()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.members = append(g.members, m)
	return m
}

// Reset forgets every resource, when a run is over.
func (m *Member) Reset() {
	m.group.mu.Lock()
	defer m.group.mu.Unlock()
	m.checked, m.live, m.byKey = map[resource.URN]bool{}, map[resource.URN]*liveResource{}, map[Key]map[*liveResource]bool{}
}

// Configure says who judges for the member. Members with equal scopes are the same configured provider.
func (m *Member) Configure(scope string, judge Judge) {
	m.group.mu.Lock()
	defer m.group.mu.Unlock()
	m.scope, m.judge = scope, judge
}

// Checked notes a Check, which ends a resource's life: the engine checks again before it replaces.
func (m *Member) Checked(urn resource.URN) {
	m.group.mu.Lock()
	defer m.group.mu.Unlock()
	m.end(urn)
	m.checked[urn] = true
}

// TakeCheck reports whether a Check came before this Diff. A Diff alone proves nothing: refresh makes
// them, and so does the search for dependents to delete.
func (m *Member) TakeCheck(urn resource.URN) bool {
	m.group.mu.Lock()
	defer m.group.mu.Unlock()
	checked := m.checked[urn]
	delete(m.checked, urn)
	return checked
}

// Live notes a resource that the program declares and that exists.
func (m *Member) Live(r Resource, keys []Key, created bool) {
	m.group.mu.Lock()
	defer m.group.mu.Unlock()
	m.end(r.URN)
	delete(m.checked, r.URN)
	live := &liveResource{r, keys, created}
	m.live[r.URN] = live
	for _, key := range keys {
		if m.byKey[key] == nil {
			m.byKey[key] = map[*liveResource]bool{}
		}
		m.byKey[key][live] = true
	}
}

// IsLive reports whether a resource is.
func (m *Member) IsLive(urn resource.URN) bool {
	m.group.mu.Lock()
	defer m.group.mu.Unlock()
	return m.live[urn] != nil
}

// IsDeclared reports whether the program is known to have a resource, live or about to be replaced.
func (m *Member) IsDeclared(urn resource.URN) bool {
	m.group.mu.Lock()
	defer m.group.mu.Unlock()
	return m.live[urn] != nil || m.checked[urn]
}

// Deleted notes that the object of a resource is gone, unless that was an older one.
func (m *Member) Deleted(urn resource.URN, id string) {
	m.group.mu.Lock()
	defer m.group.mu.Unlock()
	if live := m.live[urn]; live != nil && !live.created && live.ID == id {
		m.end(urn)
	}
}

func (m *Member) end(urn resource.URN) {
	live := m.live[urn]
	if live == nil {
		return
	}
	delete(m.live, urn)
	for _, key := range live.keys {
		if delete(m.byKey[key], live); len(m.byKey[key]) == 0 {
			delete(m.byKey, key)
		}
	}
}

// Find lists the member's live resources that have one of the keys, ordered by URN.
func (m *Member) Find(keys []Key) []Survivor {
	m.group.mu.Lock()
	defer m.group.mu.Unlock()
	found := map[resource.URN]*liveResource{}
	for _, key := range keys {
		for live := range m.byKey[key] {
			found[live.URN] = live
		}
	}
	var survivors []Survivor
	for _, urn := range slices.Sorted(maps.Keys(found)) {
		survivors = append(survivors, Survivor{Resource: found[urn].Resource, Created: found[urn].created})
	}
	return survivors
}

// Peers lists the judges of the other processes of the same configured provider that have live resources.
func (m *Member) Peers() []Judge {
	m.group.mu.Lock()
	defer m.group.mu.Unlock()
	var judges []Judge
	for _, peer := range m.group.members {
		if peer != m && peer.judge != nil && peer.scope == m.scope && len(peer.live) > 0 {
			judges = append(judges, peer.judge)
		}
	}
	return judges
}
