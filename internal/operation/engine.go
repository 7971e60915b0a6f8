package operation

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
)

// An engine takes log lines. Without an address, they go to stderr.
type engine struct {
	address string

	mu   sync.Mutex
	conn *grpc.ClientConn
}

func (e *engine) known() bool { return e.address != "" }

func (e *engine) client() pulumirpc.EngineClient {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.conn == nil && e.known() {
		e.conn, _ = grpc.NewClient(
			e.address, grpc.WithTransportCredentials(insecure.NewCredentials())) // nil if it fails
	}
	if e.conn == nil {
		return nil
	}
	return pulumirpc.NewEngineClient(e.conn)
}

func (e *engine) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.conn != nil {
		_ = e.conn.Close() // that engine is gone
		e.conn = nil
	}
}

var severities = map[diag.Severity]pulumirpc.LogSeverity{
	diag.Debug:   pulumirpc.LogSeverity_DEBUG,
	diag.Info:    pulumirpc.LogSeverity_INFO,
	diag.Warning: pulumirpc.LogSeverity_WARNING,
	diag.Error:   pulumirpc.LogSeverity_ERROR,
}

func (e *engine) log(ctx context.Context, severity diag.Severity, urn resource.URN, message string) {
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
