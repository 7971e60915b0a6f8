package planner

import (
	"context"
	"errors"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/upgrade/repair"
	"github.com/stateshim/stateshim/internal/value"
)

// A provider is the planner in front of one provider process. It tries each resource's migration, and answers as if
// the result were stored already.
type provider struct {
	*layer.Layer
	run *run
	// spec is nil if the provider has no schema.
	spec func() *schema.PackageSpec
	configuration
}

var (
	errOnlyPreviews = errors.New("`stateshim upgrade` lets no change reach a provider")
	noChange        = &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}
)

// Check keeps the request for Diff. A failure would end the preview and hide what else is wrong, so that of a
// stored resource shows only there.
func (p *provider) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	urn := resource.URN(req.GetUrn())
	isStored := len(req.GetOlds().GetFields()) > 0
	held := &layer.HeldCheck{Request: req}
	if isStored {
		held = p.HoldCheck(ctx, req)
	}
	p.run.locked(func() { p.run.checks[urn] = held })
	switch {
	case isStored:
		return held.Answer, nil
	case p.run.result(urn) == nil:
		// Nothing of a new resource is translated: plain Pulumi will create it.
		return p.ResourceProviderServer.Check(ctx, req)
	}
	resp, err := p.Layer.Check(ctx, req)
	if err != nil || len(resp.GetFailures()) > 0 {
		return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
	}
	return resp, nil
}

// Diff works out what becomes of a resource.
func (p *provider) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	urn := resource.URN(req.GetUrn())
	var check *layer.HeldCheck
	p.run.locked(func() {
		check = p.run.checks[urn]
		delete(p.run.checks, urn)
	})
	if check == nil { // a search for dependents, before a replacement that blocks anyway
		if resp, err := p.Layer.Diff(ctx, req); err == nil {
			return resp, nil
		}
		return noChange, nil
	}
	proposal, err := p.ProposeAfter(check, req)
	if err != nil {
		return nil, err
	}
	proposal.AsStored = p.run.Allowed.Has(urn)
	proposal.Cloud.Forbidden = p.run.NoRead
	found := p.migrate(ctx, proposal)
	p.run.locked(func() {
		p.run.results[urn] = found
		p.run.registrations.Inputs[urn] = found.Program
	})
	p.run.Tried.Add(1)
	switch {
	case found.Err != nil, found.Unchanged() && !found.Plan.Stale:
		return noChange, nil
	case found.Unchanged():
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME}, nil
	}
	return layer.AnswerOf(found.Diff), nil
}

func (p *provider) migrate(ctx context.Context, proposal migrator.Proposal) *result {
	if proposal.AsStored {
		trial := p.Migrator.Try(ctx, proposal)
		return &result{Result: repair.Result{Trial: trial, Plan: migrator.Plan{State: trial.Stored}}}
	}
	found := &result{Result: repair.Find(ctx, p.subjectOf(proposal))}
	if found.Err == nil {
		p.Migrator.Accept(found.Plan)
		found.rulesFallShort = p.run.SavesRules && !found.RulesSuffice()
		found.schemaVersion, _ = found.Migration.SchemaVersion(ctx)
		found.outputOnly = outputOnly(p.spec(), found.Type, value.Roots(found.Diff.Differing))
	}
	return found
}

// outputOnly picks the properties that a schema has only as outputs. The bridge blames its own bookkeeping for a
// replacement that such an output causes, so that counts too.
func outputOnly(spec *schema.PackageSpec, token tokens.Type, keys []resource.PropertyKey) []resource.PropertyKey {
	var r schema.ResourceSpec
	if spec != nil {
		r = spec.Resources[string(token)]
	}
	return slices.DeleteFunc(keys, func(key resource.PropertyKey) bool {
		_, isInput := r.InputProperties[string(key)]
		_, isOutput := r.Properties[string(key)]
		return !bridgestate.IsReserved(key) && (isInput || !isOutput)
	})
}

func (p *provider) subjectOf(proposal migrator.Proposal) repair.Subject {
	subject := repair.Subject{
		Migrator: p.Migrator, Proposal: proposal, New: repair.Release{Schema: p.spec()}, IsSecret: p.run.showsSecretConfig,
	}
	subject.New.Upstream, _ = p.Migrator.Upgrader.(repair.Upstream)
	urn := proposal.Resource.URN
	stored, origin := p.run.origins.of(urn, resource.ID(proposal.Resource.ID))
	if origin != nil && p.isAbove(origin) {
		subject.Rises, subject.Old = true, origin.release
	}
	subject.Rises = subject.Rises || stored.Type != urn.Type()
	return subject
}

// Update hands the program the planned outputs, or those of the real change that follows.
func (p *provider) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	found := p.run.result(resource.URN(req.GetUrn()))
	switch {
	case !req.GetPreview():
		return nil, errOnlyPreviews
	case found == nil || found.Err != nil:
		return &pulumirpc.UpdateResponse{Properties: req.GetOlds()}, nil
	case !found.Unchanged():
		return p.PreviewTrial(ctx, found.Trial, req)
	}
	outputs, err := rpc.Encode(found.Plan.State.Outputs)
	return &pulumirpc.UpdateResponse{Properties: outputs}, err
}

// Create is only ever previewed. For a resource that is to be adopted it hands the program the object.
func (p *provider) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	if !req.GetPreview() {
		return nil, errOnlyPreviews
	}
	if object := p.objectFor(ctx, req); object != nil {
		p.run.locked(func() { p.run.objects[resource.URN(req.GetUrn())] = object })
		if p.run.shows(object) && !object.Changes {
			outputs, err := rpc.Encode(object.State.Outputs)
			return &pulumirpc.CreateResponse{Id: string(object.State.ID), Properties: outputs}, err
		}
	}
	resp, err := p.Layer.Create(ctx, req)
	if err != nil && p.run.result(resource.URN(req.GetUrn())) != nil { // a replacement, whose inputs Check may have rejected
		return &pulumirpc.CreateResponse{}, nil
	}
	return resp, err
}

// Read answers a refresh with what is stored, since the plan is made for that. Only `get` and `import` reach the
// provider.
func (p *provider) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	urn := resource.URN(req.GetUrn())
	var isGet bool
	p.run.locked(func() { isGet = p.run.gets[get{urn.Type(), urn.Name(), req.GetId()}] })
	stored, _ := p.run.origins.of(urn, resource.ID(req.GetId()))
	if !isGet && stored.URN != "" && !stored.External && len(req.GetProperties().GetFields()) > 0 {
		return echo(req), nil
	}
	return p.Layer.Read(ctx, req)
}

func echo(req *pulumirpc.ReadRequest) *pulumirpc.ReadResponse {
	return &pulumirpc.ReadResponse{Id: req.GetId(), Inputs: req.GetInputs(), Properties: req.GetProperties()}
}

// Delete is never part of a preview.
func (*provider) Delete(context.Context, *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return nil, errOnlyPreviews
}
