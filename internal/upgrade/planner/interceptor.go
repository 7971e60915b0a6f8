package planner

import (
	"context"
	"errors"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/rpc/relay"
)

// An interceptor is the planner's place in the run of one Pulumi command.
type interceptor struct {
	*host.Monitors
	run *run
	// inFrontOf makes what stands in the delete guard's place.
	inFrontOf func(*provider) pulumirpc.ResourceProviderServer
	// runsProgram is false for the preview of a refresh.
	runsProgram bool
}

func (r *run) interceptor(inFrontOf func(*provider) pulumirpc.ResourceProviderServer) interceptor {
	return interceptor{Monitors: host.NewMonitors(r.monitorHandlers), run: r, inFrontOf: inFrontOf, runsProgram: true}
}

func (interceptor) Needs() host.Needs {
	return host.Needs{Languages: true, EveryProvider: true, Restarts: true}
}

func (i interceptor) Provider(p *host.Provider) error {
	p.Upgrader.Plans = true
	p.InPlaceOfGuard = func(l *layer.Layer) pulumirpc.ResourceProviderServer {
		spec := sync.OnceValue(func() *schema.PackageSpec { return schemaOf(p.Binary) })
		return i.inFrontOf(&provider{Layer: l, run: i.run, spec: spec})
	}
	return i.Monitors.Provider(p)
}

func (i interceptor) Program(ctx context.Context, p *host.Program) error {
	i.run.started(p.Request, p.Host.Variables)
	return i.Monitors.Program(ctx, p)
}

func (i interceptor) Finish(o host.Outcome) error {
	if o.Succeeded && i.runsProgram && !i.WereUsed() {
		return errors.New("the program did not run behind stateshim, so it cannot be shown new IDs; " +
			"give the language host no path of its own")
	}
	return nil
}

func (r *run) monitorHandlers(monitor *relay.Relay) map[string]relay.Handler {
	return map[string]relay.Handler{
		pulumirpc.ResourceMonitor_RegisterResource_FullMethodName:        relay.EditAnswer(monitor, r.registered),
		pulumirpc.ResourceMonitor_Invoke_FullMethodName:                  relay.EditAnswer(monitor, r.invoked),
		pulumirpc.ResourceMonitor_ReadResource_FullMethodName:            relay.EditAnswer(monitor, r.wasRead),
		pulumirpc.ResourceMonitor_RegisterResourceOutputs_FullMethodName: relay.Edit(monitor, r.registeredOutputs),
	}
}
