package planner

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// After runs the program on the planned state alone. No resource changes, and no provider is asked about one.
func (p *Planner) After(ctx context.Context, outcomes map[resource.URN]*observed.Outcome) (*observed.Registrations, error) {
	return p.replay(ctx, outcomes, p.Others, func(o *observed.Outcome) migrate.State { return o.Planned })
}

// Before is [Planner.After] with the old IDs, and the old value of each leaf that migrating changes. The new names
// and shapes stay, since the program is written for those.
func (p *Planner) Before(ctx context.Context, outcomes map[resource.URN]*observed.Outcome) (*observed.Registrations, error) {
	var others []observed.OtherStack
	for _, other := range p.Others {
		others = append(others, observed.OtherStack{Name: other.Name, Outputs: other.Before})
	}
	return p.replay(ctx, outcomes, others, func(o *observed.Outcome) migrate.State {
		outputs := withOldLeaves(resource.NewProperty(o.Stored.Outputs), resource.NewProperty(o.Planned.Outputs))
		return migrate.State{Outputs: outputs.ObjectValue()}
	})
}

func withOldLeaves(stored, planned resource.PropertyValue) resource.PropertyValue {
	return value.Pairs(stored, planned, func(_ resource.PropertyPath, old, now resource.PropertyValue) resource.PropertyValue {
		if kind := value.TypeOf(old); kind != "" && kind == value.TypeOf(now) && kind != "list" {
			return old
		}
		return now
	})
}

// replay returns what the program has registered, even if it then fails.
func (p *Planner) replay(
	ctx context.Context,
	outcomes map[resource.URN]*observed.Outcome, others []observed.OtherStack, show func(*observed.Outcome) migrate.State,
) (*observed.Registrations, error) {
	r := p.newRun()
	defer r.origins.close()
	r.view = view{others: others, state: func(urn resource.URN, storedID string) migrate.State {
		if o := outcomes[urn]; o != nil && o.Stale && storedID == string(o.Stored.ID) {
			return show(o)
		}
		return migrate.State{}
	}}
	replaying := r.interceptor(func(p *provider) pulumirpc.ResourceProviderServer { return unchanging{p} })
	_, err := p.Stack.Preview(ctx, replaying.runner)
	return &r.registrations, err
}

// unchanging is a provider for which all that exists stays as it is, and nothing is known of what is new.
type unchanging struct{ *provider }

func (p unchanging) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	p.run.noteInputs(resource.URN(req.GetUrn()), req.GetNews())
	if len(req.GetOlds().GetFields()) > 0 {
		return &pulumirpc.CheckResponse{Inputs: req.GetOlds()}, nil
	}
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (unchanging) Diff(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return noChange, nil
}

func (unchanging) Create(context.Context, *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return &pulumirpc.CreateResponse{}, nil
}

func (p unchanging) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return p.Layer.Configure(ctx, req)
}
