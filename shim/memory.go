package shim

import (
	"container/list"
	"hash/maphash"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/proto"
)

// cacheBudget bounds the stored state, in bytes on the wire, whose migration is kept for the next call.
const cacheBudget = 64 << 20

// notes is what one call leaves for a later call about the same resource.
type notes struct {
	// checked means that Check has seen the resource, so a Diff's new inputs are the program's.
	checked    bool
	assumption *assumption
	// filled lists the inputs that Check made up although the resource exists.
	filled []resource.PropertyKey
	// announced is the new inputs for which the last Diff reported a state-only update.
	announced resource.PropertyMap
	// logged is closed once the engine has the line about it.
	logged chan struct{}
	// migratedByRead means that the engine has just read the resource, from stale state.
	migratedByRead      bool
	refreshBeforeUpdate bool
}

// memory is what the shim remembers within a run.
type memory struct {
	mu        sync.Mutex
	notes     map[resource.URN]notes
	mentioned map[uint64]bool

	cache  map[resource.URN]*list.Element
	oldest list.List // of *migration
	weight int
}

func (m *memory) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.notes, m.mentioned, m.cache, m.weight = nil, nil, nil, 0
	m.oldest.Init()
}

func (m *memory) recall(urn resource.URN) notes {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.notes[urn]
}

func (m *memory) note(urn resource.URN, edit func(*notes)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	n := m.notes[urn]
	edit(&n)
	if !n.checked && n.assumption == nil && n.filled == nil && n.announced == nil && !n.migratedByRead && !n.refreshBeforeUpdate {
		delete(m.notes, urn)
		return
	}
	if m.notes == nil {
		m.notes = map[resource.URN]notes{}
	}
	m.notes[urn] = n
}

// forget drops all about a resource whose step is over.
func (m *memory) forget(urn resource.URN) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.notes, urn)
	m.evict(m.cache[urn])
}

var mentionSeed = maphash.MakeSeed()

func (m *memory) firstMention(urn resource.URN, message string) bool {
	key := maphash.Comparable(mentionSeed, [2]string{string(urn), message})
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.mentioned[key] {
		return false
	}
	if m.mentioned == nil {
		m.mentioned = map[uint64]bool{}
	}
	m.mentioned[key] = true
	return true
}

// cached returns the migration of exactly this state, if it is still there.
func (m *memory) cached(urn resource.URN, s storedState) *migration {
	m.mu.Lock()
	element := m.cache[urn]
	m.mu.Unlock()
	if element == nil {
		return nil
	}
	found := element.Value.(*migration)
	if found.stored.id != s.id || !proto.Equal(found.stored.outputs, s.outputs) || !proto.Equal(found.stored.inputs, s.inputs) {
		return nil
	}
	return found
}

func (m *memory) store(found *migration) {
	found.weight = proto.Size(found.stored.outputs) + proto.Size(found.stored.inputs)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.evict(m.cache[found.urn])
	for m.weight+found.weight > cacheBudget && m.oldest.Len() > 0 {
		m.evict(m.oldest.Front())
	}
	if m.cache == nil {
		m.cache = map[resource.URN]*list.Element{}
	}
	m.cache[found.urn] = m.oldest.PushBack(found)
	m.weight += found.weight
}

func (m *memory) evict(element *list.Element) {
	if element != nil {
		gone := m.oldest.Remove(element).(*migration)
		delete(m.cache, gone.urn)
		m.weight -= gone.weight
	}
}
