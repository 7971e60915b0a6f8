package provider

import (
	"context"
	"time"

	plugin "github.com/pulumi/pulumi/pkg/v3/resource/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/bridge"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

// An Option configures the shim. Those of package shim are the same type.
type Option = shim.Option

// WithRules adds rules written in Go. Several sets apply in the order given.
func WithRules(set migrate.Set) Option { return shim.WithRules(set) }

// WithVersionUpdates also stores a schema version that moved while nothing visible changed.
func WithVersionUpdates() Option { return shim.WithVersionUpdates() }

// WithTimeout limits how long the rules and upgraders of one resource may take.
func WithTimeout(timeout time.Duration) Option { return shim.WithTimeout(timeout) }

func newServer(ctx context.Context, host *plugin.HostClient, p bridge.Provider, opts []Option) (pulumirpc.ResourceProviderServer, error) {
	server, upgrader, err := p.NewServer(ctx, host)
	if err != nil {
		return nil, err
	}
	return shim.Wrap(server, append([]Option{shim.WithUpgrader(upgrader)}, opts...)...)
}
