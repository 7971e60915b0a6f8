package shim

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/stateshim/stateshim/internal/wire"
)

// handshake learns where the engine is. A provider that does not implement Handshake must go on not
// implementing it: an answer changes what the engine assumes.
func (c *call) handshake(req *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error) {
	c.attach(req.GetEngineAddress())
	resp, err := send(c.next, c.next.method, req, c.next.server.Handshake)
	c.handshook.Store(err == nil)
	if err != nil || !c.migrating || resp.GetAcceptSecrets() {
		return resp, err
	}
	c.marksSecrets.Store(true)
	resp = wire.Copy(resp)
	resp.AcceptSecrets = true
	return resp, nil
}

// attach starts a run. A provider under a debugger serves one run after another.
func (s *shim) attach(address string) {
	if !s.engine.connect(address) {
		return
	}
	s.memory.clear()
	s.member.Reset()
	s.cancelMu.Lock()
	defer s.cancelMu.Unlock()
	s.cancelled = make(chan struct{})
}

func (s *shim) cancel() {
	s.cancelMu.Lock()
	defer s.cancelMu.Unlock()
	select {
	case <-s.cancelled:
	default:
		close(s.cancelled)
	}
}

func (s *shim) cancellation() <-chan struct{} {
	s.cancelMu.Lock()
	defer s.cancelMu.Unlock()
	return s.cancelled
}

// log shows a message on the call's resource, once in a run.
func (c *call) log(severity diag.Severity, message string) {
	switch {
	case !c.memory.firstMention(c.urn, message):
	case c.Log != nil:
		c.Log(severity, c.urn, message)
	default:
		c.engine.log(c.ctx, severity, c.urn, message)
	}
}

// engineLog writes to the engine's diagnostics, or to stderr until the engine is known.
type engineLog struct {
	mu      sync.Mutex
	address string
	conn    *grpc.ClientConn
}

// connect reports whether the engine is another than before.
func (e *engineLog) connect(address string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if address == "" || address == e.address {
		return false
	}
	if e.conn != nil {
		_ = e.conn.Close() // that engine is gone
	}
	e.address, e.conn = address, nil
	return true
}

func (e *engineLog) known() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.address != ""
}

func (e *engineLog) client() pulumirpc.EngineClient {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.conn == nil && e.address != "" {
		const window = 64 << 10 // a fixed one spares each line gRPC's bandwidth probe
		e.conn, _ = grpc.NewClient(e.address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(window))
	}
	if e.conn == nil {
		return nil
	}
	return pulumirpc.NewEngineClient(e.conn)
}

var severities = map[diag.Severity]pulumirpc.LogSeverity{
	diag.Debug:   pulumirpc.LogSeverity_DEBUG,
	diag.Info:    pulumirpc.LogSeverity_INFO,
	diag.Warning: pulumirpc.LogSeverity_WARNING,
	diag.Error:   pulumirpc.LogSeverity_ERROR,
}

func (e *engineLog) log(ctx context.Context, severity diag.Severity, urn resource.URN, message string) {
	if client := e.client(); client != nil {
		req := &pulumirpc.LogRequest{Severity: severities[severity], Urn: string(urn), Message: message}
		if _, err := client.Log(ctx, req); err == nil {
			return
		}
	}
	if severity != diag.Debug {
		fmt.Fprintf(os.Stderr, "%s: %s: %s\n", severity, urn, message)
	}
}
