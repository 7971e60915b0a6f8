// Package guard is the top layer: it skips a Delete that would destroy the object of a live resource.
//
// A rename without an alias makes the engine create the new name and then delete the old one. Where Create
// adopts an existing object, that Delete would destroy it. The guard watches which resources are live
// (live.go), finds those that are the same object as one to be deleted (survivors.go), and then keeps the
// Delete from the provider (delete.go).
package guard

import (
	"context"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/migrate"
)

// A Layer is the guard of one provider process.
type Layer struct {
	// ResourceProviderServer is the next layer.
	pulumirpc.ResourceProviderServer
	// provider bypasses the migration layer. The guard sends its own Diff calls there, with state that migrator has
	// already migrated.
	provider   pulumirpc.ResourceProviderServer
	migrator   Migrator
	process    *operation.Process
	configured atomic.Pointer[configuration]
	inputs     schemaInputs
}

// A Migrator shows state as the provider is to see it, and reads nothing from the cloud.
type Migrator interface {
	// Current also lists the IDs under which the provider knows the object.
	Current(ctx context.Context, r operation.Resource) (state migrate.State, ids []string, err error)
	CurrentConfig(ctx context.Context, config resource.PropertyMap) resource.PropertyMap
}

// Unmigrated is the [Migrator] for when migrating is turned off.
type Unmigrated struct{}

// Current implements [Migrator].
func (Unmigrated) Current(_ context.Context, r operation.Resource) (migrate.State, []string, error) {
	inputs, _ := rpc.Decode(r.Inputs) // what cannot be read is absent
	outputs, _ := rpc.Decode(r.Outputs)
	return migrate.State{ID: resource.ID(r.ID), Inputs: inputs, Outputs: outputs}, []string{r.ID}, nil
}

// CurrentConfig implements [Migrator].
func (Unmigrated) CurrentConfig(_ context.Context, config resource.PropertyMap) resource.PropertyMap {
	return config
}

// New puts the guard in front of next, which leads to provider.
func New(process *operation.Process, next, provider pulumirpc.ResourceProviderServer, migrator Migrator) *Layer {
	l := &Layer{ResourceProviderServer: next, provider: provider, migrator: migrator, process: process}
	l.configured.Store(&configuration{})
	process.SetJudge(l)
	return l
}

// Migrated implements [operation.Judge].
func (l *Layer) Migrated(ctx context.Context, r operation.Resource) (inputs, outputs resource.PropertyMap) {
	state, _, err := l.migrator.Current(ctx, r)
	if err != nil {
		state, _, _ = Unmigrated{}.Current(ctx, r)
	}
	return state.Inputs, state.Outputs
}

func (l *Layer) entry(urn resource.URN) ruleset.Entry {
	return l.process.Rules.Load().Lookup(urn.Type())
}

// guards reports whether a request is about a resource whose type has not opted out.
func (l *Layer) guards(urn resource.URN) bool { return urn.IsValid() && !l.entry(urn).Identity.None }
