package upgrade

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/migration"
	"github.com/stateshim/stateshim/internal/migration/repair"
	"github.com/stateshim/stateshim/internal/rpc"
)

// A provider is the planner in front of one provider process.
type provider struct {
	*migration.Layer
	*planner
	// spec is nil if the provider has no schema.
	spec func() *schema.PackageSpec
	// parameterized is the version of the package that it has become, if it has.
	parameterized atomic.Pointer[string]
	// config is what the program gives it.
	config atomic.Pointer[resource.PropertyMap]
}

var errOnlyPreviews = errors.New("`stateshim upgrade` lets no change reach a provider")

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
	found := repair.Find(ctx, p.subjectOf(proposal))
	o := &outcome{Trial: found.Trial, plan: found.Plan, found: found}
	if found.Err == nil {
		p.Adopt(found.Plan)
		o.rulesFallShort = p.savesRules && !found.RulesSuffice()
	}
	return o
}

func (p *provider) subjectOf(proposal migration.Proposal) repair.Subject {
	subject := repair.Subject{Layer: p.Layer, Proposal: proposal, New: repair.Release{Schema: p.spec()}}
	subject.New.Upstream, _ = p.Upgrader.(repair.Upstream)
	urn := resource.URN(proposal.Diff.GetUrn())
	stored, origin := p.origins.of(urn, resource.ID(proposal.Diff.GetId()))
	if origin != nil && rises(versionIn(origin.inputs), p.version()) {
		subject.Rises, subject.Old = true, origin.release
	}
	subject.Rises = subject.Rises || stored.Type != urn.Type()
	return subject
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
