package planner

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// A LoadError is why a refresh could not load a stored provider.
type LoadError struct {
	error
	// InConfigure means that the plugin started, and refused the stored config.
	InConfigure bool
}

// Load has the engine load the providers of some resources from state, as a refresh does. It reads nothing.
func (p *Planner) Load(ctx context.Context, resources []resource.URN) error {
	r := p.newRun()
	r.rules, r.moves = nil, nil // plain Pulumi has neither
	var refused atomic.Bool
	loading := r.interceptor(func(p *provider) pulumirpc.ResourceProviderServer { return echoing{unchanging{p}, &refused} })
	loading.runsProgram = false
	digest, err := p.Stack.PreviewRefresh(ctx, loading.runner, resources)
	if err == nil && digest.Failed {
		err = errors.New(digest.Reason())
	}
	if err != nil {
		return LoadError{err, refused.Load()}
	}
	return nil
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
