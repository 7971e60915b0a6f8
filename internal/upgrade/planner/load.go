package planner

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/layer"
)

// A LoadError is why a refresh could not load a stored provider.
type LoadError struct {
	error
	// InConfigure means that the plugin started, and refused the stored config.
	InConfigure bool
}

// Load has the engine load the providers of some resources from state, as a refresh does. It reads nothing.
func (p *Planner) Load(resources []resource.URN) error {
	r := p.newRun()
	r.rules, r.moves = nil, nil // plain Pulumi has neither
	l := &loading{run: r}
	digest, failed, err := r.execute(l, p.Stack.RefreshPreviewArgs(resources))
	if err == nil && failed {
		err = errors.New(digest.Reason())
	}
	if err != nil {
		return LoadError{err, l.refused.Load()}
	}
	return nil
}

type loading struct {
	*run
	refused atomic.Bool
}

// Provider implements host.Planner.
func (l *loading) Provider(layer *layer.Layer) pulumirpc.ResourceProviderServer {
	return echoing{unchanging{l.inFrontOf(layer)}, &l.refused}
}

type echoing struct {
	unchanging
	refused *atomic.Bool
}

func (p echoing) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	resp, err := p.Layer.Configure(ctx, req)
	if err != nil {
		p.refused.Store(true)
	}
	return resp, err
}

func (echoing) Read(_ context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	return echo(req), nil
}
