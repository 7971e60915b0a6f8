// Package migration is the middle layer: it shows the provider stored state as its new version expects it.
//
// Each call has a file of its own. All of them decode their request into one [step], run stages on it, and
// encode what changed. To follow the main path, read diff.go and then update.go.
package migration

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/migrate"
)

// Options are how a layer migrates.
type Options struct {
	// Upgrader runs the migrations that the provider has in code. Nil means that it has none.
	Upgrader Upgrader
	// VersionUpdates stores a schema version that moved with nothing visible.
	VersionUpdates bool
	// Timeout limits each run of code that others wrote.
	Timeout time.Duration
	// LegacyDiff means that the engine makes no Diff where the inputs are equal.
	LegacyDiff bool
}

// A Layer migrates for one provider process.
type Layer struct {
	// ResourceProviderServer is the next layer. It accepts secrets.
	pulumirpc.ResourceProviderServer
	Options
	process *operation.Process
	// proposal is set in a trial.
	proposal Proposal

	handshook atomic.Bool
	// standsInForPreviews means that the provider does not support them, and the engine thinks that it does.
	standsInForPreviews atomic.Bool
	// mayAskForRefreshes means that the engine honours refreshBeforeUpdate.
	mayAskForRefreshes atomic.Bool
}

// New puts migration in front of next.
func New(process *operation.Process, next pulumirpc.ResourceProviderServer, options Options) *Layer {
	if options.Upgrader == nil {
		options.Upgrader = None{}
	}
	return &Layer{ResourceProviderServer: next, Options: options, process: process}
}

func (l *Layer) next() pulumirpc.ResourceProviderServer { return l.ResourceProviderServer }

// Current returns a resource's state as the provider is to see it, and the IDs under which the provider
// knows its object. It reads nothing from the cloud.
func (l *Layer) Current(ctx context.Context, r operation.Resource) (migrate.State, []string, error) {
	s, err := l.newStep(ctx, request{urn: string(r.URN), id: r.ID, inputs: r.Inputs, outputs: r.Outputs})
	if err == nil {
		err = s.run(s.migrateOutputs, s.migrateInputs)
	}
	if err != nil {
		return migrate.State{}, nil, err
	}
	return migrate.State{ID: resource.ID(s.now.id), Inputs: s.now.inputs, Outputs: s.now.outputs}, s.objectIDs(), nil
}
