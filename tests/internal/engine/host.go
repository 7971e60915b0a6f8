package engine

import (
	"context"
	"net"
	"slices"
	"sync"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// A Host takes a provider's log lines in the engine's place, for tests that call the provider themselves.
type Host struct {
	pulumirpc.UnimplementedEngineServer
	// Address is on loopback.
	Address string

	server *grpc.Server
	mu     sync.Mutex
	lines  []string
}

// NewHost starts a host. Call Close afterwards.
func NewHost() (*Host, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	h := &Host{Address: listener.Addr().String(), server: grpc.NewServer()}
	pulumirpc.RegisterEngineServer(h.server, h)
	go func() { _ = h.server.Serve(listener) }() // it returns when the host is closed
	return h, nil
}

// Log records a line, unless the engine would show it only with --debug.
func (h *Host) Log(_ context.Context, req *pulumirpc.LogRequest) (*emptypb.Empty, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if req.GetSeverity() != pulumirpc.LogSeverity_DEBUG {
		h.lines = append(h.lines, req.GetMessage())
	}
	return &emptypb.Empty{}, nil
}

// Lines returns what has been logged so far.
func (h *Host) Lines() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.lines)
}

// Close stops the host.
func (h *Host) Close() { h.server.Stop() }
