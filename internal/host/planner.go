package host

import (
	"context"
	"sync"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/stateshim/stateshim/internal/migration"
	"github.com/stateshim/stateshim/internal/rpc/relay"
)

// A Planner takes part in a preview, to plan an upgrade. No rule keeps an old name there, since plain Pulumi
// will not. Its methods are called concurrently.
type Planner interface {
	// Provider returns what stands in the delete guard's place, in front of one provider process.
	Provider(layer *migration.Layer) pulumirpc.ResourceProviderServer
	// Registered may change the engine's answer to a registration, before the program gets it.
	Registered(*pulumirpc.RegisterResourceResponse)
	// RegisteredOutputs sees the outputs of the stack and of each component.
	RegisteredOutputs(*pulumirpc.RegisterResourceOutputsRequest)
}

// monitors puts a planner between the engine and whatever registers resources.
type monitors struct {
	planner Planner

	mu     sync.Mutex
	relays map[string]*relay.Relay // by the address that they lead to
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

func (m *monitors) handlers(r *relay.Relay) map[string]relay.Handler {
	register := func(stream grpc.ServerStream) error {
		req, resp := &pulumirpc.RegisterResourceRequest{}, &pulumirpc.RegisterResourceResponse{}
		if err := stream.RecvMsg(req); err != nil {
			return err
		}
		if _, err := r.Call(stream.Context(), req, resp); err != nil {
			return err
		}
		m.planner.Registered(resp)
		return stream.SendMsg(resp)
	}
	outputs := func(_ context.Context, req *pulumirpc.RegisterResourceOutputsRequest) error {
		m.planner.RegisteredOutputs(req)
		return nil
	}
	return map[string]relay.Handler{
		pulumirpc.ResourceMonitor_RegisterResource_FullMethodName:        register,
		pulumirpc.ResourceMonitor_RegisterResourceOutputs_FullMethodName: relay.Edit(r, outputs),
	}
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
