package upgrade

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/migration"
	"github.com/stateshim/stateshim/internal/migration/repair"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
	"github.com/stateshim/stateshim/internal/value"
)

// A planner stands in one preview, between the engine and both the providers and the program. It tries each
// resource's migration, and lets the preview go on as if the result were stored already.
type planner struct {
	allowed func(resource.URN) bool
	noRead  bool
	// judged counts resources, for the progress line.
	judged *atomic.Int64
	// decided, if set, is an earlier preview. The program then sees its plans, and no real change.
	decided *planner

	mu       sync.Mutex
	checks   map[resource.URN]*pulumirpc.CheckRequest
	outcomes map[resource.URN]*outcome
	// configs has the providers whose config the rules change.
	configs map[resource.URN]*configChange
	// unconfigured has the providers with unknown config. The engine asks them nothing about their resources.
	unconfigured map[resource.URN]bool
	// registered has the resources whose registration came through, and outputs what they gave as outputs.
	registered map[resource.URN]bool
	outputs    map[resource.URN]resource.PropertyMap
}

// An outcome is what becomes of one resource. plan is empty if the trial has an error.
type outcome struct {
	*migration.Trial
	plan migration.Plan
	// repairs and notes come from the search for missing rules.
	repairs []repair.Repair
	notes   []string
}

// migrates reports whether there is anything to store.
func (o *outcome) migrates() bool {
	return o.Err == nil && (len(o.plan.Reasons) > 0 || o.plan.State.ID != o.Stored.ID)
}

type configChange struct{ stored, given []resource.PropertyKey }

func newPlanner(allowed func(resource.URN) bool, noRead bool, judged *atomic.Int64) *planner {
	return &planner{
		allowed: allowed, noRead: noRead, judged: judged,
		checks: map[resource.URN]*pulumirpc.CheckRequest{}, outcomes: map[resource.URN]*outcome{},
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
	spec := func() *schema.PackageSpec {
		resp, _ := layer.ResourceProviderServer.GetSchema(context.Background(), &pulumirpc.GetSchemaRequest{})
		spec, _ := pschema.Parse([]byte(resp.GetSchema())) // a provider need not have one
		return spec
	}
	return &provider{Layer: layer, planner: p, finder: repair.NewFinder(layer, spec)}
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

// A provider is the planner in front of one provider process.
type provider struct {
	*migration.Layer
	*planner
	finder *repair.Finder
}

var errOnlyPreviews = errors.New("`stateshim upgrade` lets no change reach a provider")

// CheckConfig notes config that the program still gives under old names, or that is unknown.
func (p *provider) CheckConfig(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	news, _ := rpc.Decode(req.GetNews()) // the layer reports what is wrong with it
	if news.ContainsUnknowns() {
		p.locked(func() { p.unconfigured[resource.URN(req.GetUrn())] = true })
	}
	if keys := value.ChangedKeys(news, p.CurrentConfig(ctx, news)); len(keys) > 0 {
		p.noteConfig(req.GetUrn(), func(c *configChange) { c.given = keys })
	}
	return p.Layer.CheckConfig(ctx, req)
}

// DiffConfig notes stored config that the rules change.
func (p *provider) DiffConfig(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	olds, _ := rpc.Decode(req.GetOlds())
	if keys := value.ChangedKeys(olds, p.CurrentConfig(ctx, olds)); len(keys) > 0 {
		p.noteConfig(req.GetUrn(), func(c *configChange) { c.stored = keys })
	}
	return p.Layer.DiffConfig(ctx, req)
}

func (p *provider) noteConfig(urn string, edit func(*configChange)) {
	p.locked(func() {
		if p.configs[resource.URN(urn)] == nil {
			p.configs[resource.URN(urn)] = &configChange{}
		}
		edit(p.configs[resource.URN(urn)])
	})
}

// Check keeps the request for Diff. A failure would end the preview and hide what else is wrong, so a
// stored resource is checked only there.
func (p *provider) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	urn := resource.URN(req.GetUrn())
	p.locked(func() { p.checks[urn] = req })
	switch {
	case len(req.GetOlds().GetFields()) > 0:
		return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
	case p.outcome(urn) == nil:
		// Nothing of a new resource is translated: plain Pulumi will create it.
		return p.ResourceProviderServer.Check(ctx, req)
	}
	resp, err := p.Layer.Check(ctx, req)
	if err != nil || len(resp.GetFailures()) > 0 {
		return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
	}
	return resp, nil
}

// Diff decides what becomes of a resource.
func (p *provider) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	urn := resource.URN(req.GetUrn())
	var check *pulumirpc.CheckRequest
	p.locked(func() {
		check = p.checks[urn]
		delete(p.checks, urn)
	})
	if check == nil { // a search for dependents, before a replacement that blocks anyway
		if resp, err := p.Layer.Diff(ctx, req); err == nil {
			return resp, nil
		}
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}, nil
	}
	o := p.decide(ctx, migration.Proposal{
		Check: check, Diff: req, AsStored: p.allowed(urn), Cloud: &migration.Cloud{Forbidden: p.noRead},
	})
	p.locked(func() { p.outcomes[urn] = o })
	p.judged.Add(1)
	switch {
	case o.Err != nil, o.Unchanged() && len(o.plan.Reasons) == 0:
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}, nil
	case o.Unchanged():
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME}, nil
	}
	return o.Diff, nil
}

func (p *provider) decide(ctx context.Context, proposal migration.Proposal) *outcome {
	if proposal.AsStored {
		trial := p.Try(ctx, proposal)
		return &outcome{Trial: trial, plan: migration.Plan{State: trial.Stored}}
	}
	found := p.finder.Find(ctx, proposal)
	if found.Err != nil {
		return &outcome{Trial: found.Trial, notes: found.Notes}
	}
	p.Adopt(found.Plan)
	return &outcome{Trial: found.Trial, plan: found.Plan, repairs: found.Repairs, notes: found.Notes}
}

// Update hands the program the planned outputs, or those of the real change that follows.
func (p *provider) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	o := p.outcome(resource.URN(req.GetUrn()))
	switch {
	case !req.GetPreview():
		return nil, errOnlyPreviews
	case o == nil || o.Err != nil:
		return &pulumirpc.UpdateResponse{Properties: req.GetOlds()}, nil
	case !o.Unchanged():
		return o.Preview(ctx)
	}
	outputs, err := rpc.Encode(o.plan.State.Outputs)
	return &pulumirpc.UpdateResponse{Properties: outputs}, err
}

// Create is only ever previewed.
func (p *provider) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	switch o := p.outcome(resource.URN(req.GetUrn())); {
	case !req.GetPreview():
		return nil, errOnlyPreviews
	case p.decided != nil:
		return &pulumirpc.CreateResponse{}, nil
	case o != nil: // a replacement, whose inputs Check may have rejected
		if resp, err := p.Layer.Create(ctx, req); err == nil {
			return resp, nil
		}
		return &pulumirpc.CreateResponse{}, nil
	}
	return p.Layer.Create(ctx, req)
}

// Read answers a refresh that a resource has asked for with what is stored, since the plan is made for that.
// Only `get` and `import` reach the provider.
func (p *provider) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	if len(req.GetInputs().GetFields()) > 0 && len(req.GetProperties().GetFields()) > 0 {
		return &pulumirpc.ReadResponse{Id: req.GetId(), Inputs: req.GetInputs(), Properties: req.GetProperties()}, nil
	}
	return p.Layer.Read(ctx, req)
}

// Delete is never part of a preview.
func (*provider) Delete(context.Context, *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return nil, errOnlyPreviews
}
