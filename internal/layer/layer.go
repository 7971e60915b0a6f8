// Package layer is the migrating layer of the shim: it shows the provider stored state as its new version expects it.
//
// Each call has a file of its own. It decodes its request, has package migrator work on that, and encodes what
// changed. To follow the main path, read diff.go and then update.go.
package layer

import (
	"context"
	"sync/atomic"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/migrate"
)

// Options are how a layer migrates.
type Options struct {
	migrator.Options
	// LegacyDiff means that the engine makes no Diff where the inputs are equal.
	LegacyDiff bool
}

// A Layer migrates for one provider process.
type Layer struct {
	// ResourceProviderServer is the next layer. It accepts secrets.
	pulumirpc.ResourceProviderServer
	Migrator migrator.Migrator
	// SkipsPreviews keeps the engine's previewed Create and Update from the provider. Set it before the first call.
	SkipsPreviews bool

	process    *operation.Process
	legacyDiff bool

	handshook atomic.Bool
	// standsInForPreviews means that the provider does not support them, and the engine thinks that it does. The engine
	// would send such a provider no previewed Update, which a state-only update needs. So the layer always claims
	// support, and does for a real change what the engine would: it gives the inputs in place of outputs.
	standsInForPreviews atomic.Bool
	// mayAskForRefreshes means that the engine honours refreshBeforeUpdate.
	mayAskForRefreshes atomic.Bool
}

// New puts migration in front of next.
func New(process *operation.Process, next pulumirpc.ResourceProviderServer, options Options) *Layer {
	return &Layer{
		ResourceProviderServer: next, Migrator: migrator.New(process, options.Options),
		process: process, legacyDiff: options.LegacyDiff,
	}
}

func (l *Layer) next() pulumirpc.ResourceProviderServer { return l.ResourceProviderServer }

// A request is the parts that all calls about a resource have in common. A call leaves out what it lacks.
type request struct {
	urn, id               string
	inputs, outputs, news *structpb.Struct
	ignoreChanges         []string
}

func requestOf(req *pulumirpc.DiffRequest) request {
	return request{req.GetUrn(), req.GetId(), req.GetOldInputs(), req.GetOlds(), req.GetNews(), req.GetIgnoreChanges()}
}

// begin decodes a request.
func (l *Layer) begin(w *wire, req request) (migrator.Migration, error) {
	given, err := w.decodeRequest(req)
	m := l.Migrator.Begin(given, w)
	return m, m.Fail(err)
}

// Current returns a resource's state as the provider is to see it, and the IDs under which the provider
// knows its object. It reads nothing from the cloud.
func (l *Layer) Current(ctx context.Context, r operation.Resource) (migrate.State, []string, error) {
	m, err := l.begin(l.newWire(), request{urn: string(r.URN), id: r.ID, inputs: r.Inputs, outputs: r.Outputs})
	if err == nil {
		m, err = migrator.Stored(ctx, m)
	}
	if err != nil {
		return migrate.State{}, nil, forEngine(err)
	}
	return m.Now.State(), migrator.ObjectIDs(ctx, m), nil
}
