package host

import (
	"context"
	"sync"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/internal/rpc/relay"
)

// Handlers makes the handlers of a relay.
type Handlers func(*relay.Relay) map[string]relay.Handler

// Monitors is the interceptor that stands between the engine and whatever registers resources: a program, or the
// provider of a component.
type Monitors struct {
	Passive
	handlers Handlers

	mu     sync.Mutex
	relays map[string]*relay.Relay // by the address that they lead to
}

// NewMonitors gives each resource monitor the handlers.
func NewMonitors(handlers Handlers) *Monitors {
	return &Monitors{handlers: handlers, relays: map[string]*relay.Relay{}}
}

// Needs implements [Interceptor].
func (*Monitors) Needs() Needs { return Needs{Languages: true} }

// Program implements [Interceptor].
func (m *Monitors) Program(_ context.Context, p *Program) error {
	return m.redirect(p.run, &p.Request.MonitorAddress)
}

// Provider implements [Interceptor].
func (m *Monitors) Provider(p *Provider) error {
	p.Below(func(req proto.Message) error {
		if construct, is := req.(*pulumirpc.ConstructRequest); is {
			return m.redirect(p.run, &construct.MonitorEndpoint)
		}
		return nil
	})
	return nil
}

// redirect replaces the address of a resource monitor by that of its relay.
func (m *Monitors) redirect(run *invocation, address *string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.relays[*address]
	if r == nil {
		var err error
		if r, err = relay.New(*address); err != nil {
			return err
		}
		r.Serve(m.handlers(r))
		run.atEnd(r.Close)
		m.relays[*address] = r
	}
	*address = r.Address()
	return nil
}

// WereUsed reports whether anything has come through.
func (m *Monitors) WereUsed() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.relays) > 0
}
