package host

import (
	"sync"

	"github.com/stateshim/stateshim/internal/rpc/relay"
)

// monitors stands between the engine and whatever registers resources.
type monitors struct {
	handlers func(*relay.Relay) map[string]relay.Handler

	mu     sync.Mutex
	relays map[string]*relay.Relay // by the address that they lead to
}

func newMonitors(handlers func(*relay.Relay) map[string]relay.Handler) *monitors {
	return &monitors{handlers: handlers, relays: map[string]*relay.Relay{}}
}

// redirect replaces the address of a resource monitor by that of its relay.
func (m *monitors) redirect(address *string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.relays[*address]
	if r == nil {
		var err error
		if r, err = relay.New(*address); err != nil {
			return err
		}
		r.Serve(m.handlers(r))
		m.relays[*address] = r
	}
	*address = r.Address()
	return nil
}

func (m *monitors) anyUsed() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.relays) > 0
}

func (m *monitors) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.relays {
		r.Close()
	}
}
