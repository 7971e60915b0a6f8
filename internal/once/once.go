// Package once loads each value of a map once.
package once

import "sync"

// A Map is safe for concurrent use. The zero value is empty.
type Map[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]*entry[V]
}

type entry[V any] struct {
	mu    sync.Mutex
	value *V
}

// Get returns the value for a key. If there is none it calls load, and others wait for that. Nil is not kept.
func (m *Map[K, V]) Get(key K, load func() *V) *V {
	m.mu.Lock()
	if m.values == nil {
		m.values = map[K]*entry[V]{}
	}
	if m.values[key] == nil {
		m.values[key] = &entry[V]{}
	}
	e := m.values[key]
	m.mu.Unlock()

	e.mu.Lock()
	defer e.mu.Unlock()
	if e.value == nil {
		e.value = load()
	}
	return e.value
}
