package checks

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"

	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/shim"
)

// A process is one run of the shimmed provider. All its processes share one bare provider.
type process struct {
	pulumirpc.ResourceProviderServer
	layer   *layer.Layer
	barrier *barrier
	events  []operation.Event
}

func (k *Kit) newProcess() *process {
	p := &process{barrier: k.newBarrier()}
	// newKit has made a shim from these settings, and the barrier's Configure cannot fail.
	p.ResourceProviderServer, _ = shim.Wrap(p.barrier, func(s *settings.Settings) {
		*s = k.settings
		// The guard has no part in this: nothing is deleted.
		s.InPlaceOfGuard = func(layer *layer.Layer) pulumirpc.ResourceProviderServer {
			p.layer = layer
			return layer
		}
		s.Observe = func(_ resource.URN, event operation.Event) { p.events = append(p.events, event) }
		s.Log = func(diag.Severity, resource.URN, string) {}
	})
	_, _ = p.Configure(k.ctx, &pulumirpc.ConfigureRequest{AcceptSecrets: true})
	return p
}

// firstEvent finds an event of one kind.
func firstEvent[E operation.Event](p *process) (event E, found bool) {
	for _, each := range p.events {
		if event, found = each.(E); found {
			break
		}
	}
	return event, found
}
