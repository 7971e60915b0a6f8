package upgrade

import (
	"context"
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/migration"
	"github.com/stateshim/stateshim/internal/migration/repair"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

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
