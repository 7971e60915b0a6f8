package upgrade

import (
	"sync"
	"sync/atomic"

	"github.com/stateshim/stateshim/internal/secrets"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/migration"
	"github.com/stateshim/stateshim/internal/migration/repair"
	"github.com/stateshim/stateshim/internal/rpc"
)

// A planner stands in one preview, between the engine and both the providers and the program. It tries each
// resource's migration, and lets the preview go on as if the result were stored already.
type planner struct {
	allowed            func(resource.URN) bool
	origins            *origins
	noRead, savesRules bool
	// judged counts resources, for the progress line.
	judged *atomic.Int64
	// decided, if set, is an earlier preview. The program then sees its plans, and no real change.
	decided *planner

	mu       sync.Mutex
	checks   map[resource.URN]*pulumirpc.CheckRequest
	outcomes map[resource.URN]*outcome
	// configs has the providers whose config changes.
	configs      map[resource.URN]*configChange
	secretConfig secrets.Set
	// unconfigured has the providers with unknown config. The engine asks them nothing about their resources.
	unconfigured map[resource.URN]bool
	// registered has the resources whose registration came through, and outputs what they gave as outputs.
	registered map[resource.URN]bool
	outputs    map[resource.URN]resource.PropertyMap
}

// An outcome is what becomes of one resource. plan is empty if the trial has an error.
type outcome struct {
	*migration.Trial
	plan  migration.Plan
	found repair.Result
	// rulesFallShort means that the repairs, saved as rules, would not give that plan.
	rulesFallShort bool
}

// migrates reports whether there is anything to store.
func (o *outcome) migrates() bool {
	return o.Err == nil && (len(o.plan.Reasons) > 0 || o.plan.State.ID != o.Stored.ID)
}

func (u *upgrade) newPlanner(allowed allowance, from *origins) *planner {
	return &planner{
		allowed: allowed.has, origins: from, noRead: u.noRead, savesRules: u.savePath != "", judged: &u.judged,
		secretConfig: secrets.Set{},
		checks:       map[resource.URN]*pulumirpc.CheckRequest{}, outcomes: map[resource.URN]*outcome{},
		configs: map[resource.URN]*configChange{}, registered: map[resource.URN]bool{},
		outputs: map[resource.URN]resource.PropertyMap{}, unconfigured: map[resource.URN]bool{},
	}
}

func (p *planner) locked(work func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	work()
}

func (p *planner) outcome(urn resource.URN) (o *outcome) {
	p.locked(func() { o = p.outcomes[urn] })
	return o
}

// Provider implements host.Planner.
func (p *planner) Provider(layer *migration.Layer) pulumirpc.ResourceProviderServer {
	spec := sync.OnceValue(func() *schema.PackageSpec { return schemaOf(layer.ResourceProviderServer) })
	return &provider{Layer: layer, planner: p, spec: spec}
}

// Registered implements host.Planner. The engine keeps an old ID, and the program must see the new one.
func (p *planner) Registered(resp *pulumirpc.RegisterResourceResponse) {
	urn := resource.URN(resp.GetUrn())
	p.locked(func() { p.registered[urn] = true })
	source := p
	if p.decided != nil {
		source = p.decided
	}
	o := source.outcome(urn)
	if o == nil || o.Err != nil || resp.GetId() != string(o.Stored.ID) {
		return
	}
	if resp.Id = string(o.plan.State.ID); p.decided != nil {
		resp.Object, _ = rpc.Encode(o.plan.State.Outputs) // they came through the protocol
	}
}

// RegisteredOutputs implements host.Planner.
func (p *planner) RegisteredOutputs(req *pulumirpc.RegisterResourceOutputsRequest) {
	outputs, _ := rpc.Decode(req.GetOutputs()) // what cannot be read stays as stored
	p.locked(func() { p.outputs[resource.URN(req.GetUrn())] = outputs })
}
