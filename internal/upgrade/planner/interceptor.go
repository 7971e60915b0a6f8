package planner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/host/aliases"
	"github.com/stateshim/stateshim/internal/host/call"
	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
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

// noPreviewsVariable would keep the engine from asking the planner for migrated outputs. So the planner honours it, and
// not the engine.
const noPreviewsVariable = "PULUMI_DISABLE_PROVIDER_PREVIEW"

func (i interceptor) Provider(p *host.Provider) error {
	p.Upgrader.Plans = true
	i.run.shareMapping(p.Upgrader, p.Package)
	p.InPlaceOfGuard = func(l *layer.Layer) pulumirpc.ResourceProviderServer {
		l.SkipsPreviews = cmdutil.IsTruthy(call.Lookup(i.run.Stack.Environ(), noPreviewsVariable))
		spec := sync.OnceValue(func() *schema.PackageSpec { return i.run.schemaOf(p.Package(), p.Binary) })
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
		pulumirpc.ResourceMonitor_ReadResource_FullMethodName:            relay.EditBoth(monitor, r.asksToRead, r.wasRead),
		pulumirpc.ResourceMonitor_RegisterResourceOutputs_FullMethodName: relay.Edit(monitor, r.registeredOutputs),
	}
}

// runner runs Pulumi with the planner in its place.
func (i interceptor) runner(ctx context.Context, s pulumicli.Stack, args []string, stdout, stderr io.Writer) (int, error) {
	r := i.run
	rules, err := host.ApplyRules(r.rules)
	if err != nil {
		return 0, err
	}
	rules.WithoutKeptNames = true
	code, err := host.Run(ctx, host.Config{
		Args: slices.Concat([]string{cmp.Or(s.CLI, "pulumi")}, args), Dir: s.Dir,
		Env:          append(s.Environ(), "PULUMI_PARALLEL_DIFF=true", noPreviewsVariable+"=false"), // each Diff may read the cloud
		Interceptors: []host.Interceptor{rules, aliases.Of(r.moves), i},
		OnWarning:    func(warning string) { r.locked(func() { r.warnings = append(r.warnings, warning) }) },
		Stdout:       stdout, Stderr: stderr,
	})
	if ctx.Err() != nil {
		return 0, errors.New("interrupted, so nothing was written")
	}
	return code, err
}
