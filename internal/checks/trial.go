package checks

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/textfile"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A trial is the first `pulumi up` on the new version, for one resource.
type trial struct {
	*Kit
	stored Stored
	urn    resource.URN // with the new version's type
	run    *process

	program resource.PropertyMap // the inputs that an upgraded program gives
	result  migrate.State        // what the engine would store

	findings map[Check]*Finding
	skipped  map[Check]string
}

// fail keeps the first finding of each check.
func (t *trial) fail(check Check, finding Finding) {
	if t.findings[check] == nil {
		t.findings[check] = &finding
	}
}

func (t *trial) skipRest(reason string) {
	for _, check := range Checks {
		if t.skipped[check] == "" {
			t.skipped[check] = reason
		}
	}
}

func (t *trial) presentID() resource.ID {
	id, _ := t.result.Outputs[bridgestate.IDKey].V.(string)
	if before, _ := t.stored.Outputs[bridgestate.IDKey].V.(string); id != "" && id != before {
		return resource.ID(id)
	}
	if ruled, err := t.rules.Lookup(t.urn.Type()).Rules.Apply(rule.Outputs, t.stored.Outputs, rule.Context{ID: string(t.stored.ID)}); err == nil {
		return resource.ID(ruled.ID)
	}
	return t.stored.ID
}

// try runs every check. moved has the resources before this one whose IDs change, by old ID.
func (k *Kit) try(stored Stored, moved map[string][]movedID) *trial {
	t := &trial{Kit: k, stored: stored, urn: stored.URN, run: k.newProcess(), findings: map[Check]*Finding{}, skipped: map[Check]string{}}
	token := k.typeNow(stored.URN.Type())
	if token == "" {
		t.fail(Migrates, Finding{
			Problem: "the new schema has no such type",
			Advice: fmt.Sprintf("if it became %s, give that type an alias, and `formerly: [%s]` in the rules",
				textfile.Nearest(string(stored.URN.Type()), maps.Keys(k.spec.Resources)), stored.URN.Type()),
		})
		t.skipRest("it does not migrate")
		return t
	}
	t.urn = resource.NewURN(stored.URN.Stack(), stored.URN.Project(), "", token, stored.URN.Name())
	t.checkCurrentShape()

	references := t.references(moved)
	for _, reference := range references {
		// The engine has been through its dependencies by now.
		other := &trial{Kit: k, stored: reference.to.Stored}
		other.urn = resource.NewURN(t.urn.Stack(), t.urn.Project(), "", k.typeNow(other.stored.URN.Type()), other.stored.URN.Name())
		_, _ = other.diff(t.run, other.stored.State, other.stored.Inputs)
	}
	t.run.events, t.run.barrier.stopped = nil, nil
	if t.upgrade() {
		t.checkOutputs()
		t.checkSecondRun()
		t.checkReferences(references)
	}
	t.checkSecrets()
	return t
}

// upgrade plays the engine's part, and reports whether there is a result to look at.
func (t *trial) upgrade() bool {
	failToMigrate := func(err error) bool {
		if slices.Contains(t.run.barrier.stopped, "Read") {
			t.skipRest("a refresh rule needs the cloud")
			return false
		}
		t.fail(Migrates, t.explainError(status.Convert(err).Message()))
		t.skipRest("it does not migrate")
		return false
	}
	var err error
	if t.program, err = t.programInputs(); err != nil {
		return failToMigrate(err)
	}
	checked, problem := t.check(t.run, t.stored.Inputs, t.program)
	t.result = migrate.State{ID: t.stored.ID, Inputs: checked, Outputs: t.stored.Outputs}
	t.checkInputs(problem)

	diff, err := t.diff(t.run, t.stored.State, checked)
	if err != nil {
		return failToMigrate(err)
	}
	if diff.GetChanges() != pulumirpc.DiffResponse_DIFF_SOME {
		return true
	}
	if len(rpc.ReplacingKeys(diff)) == 0 {
		resp, err := t.update(t.run, t.stored.State, checked)
		if err == nil {
			t.result.Outputs = decode(resp.GetProperties())
			return true
		}
		if len(t.run.barrier.stopped) == 0 {
			return failToMigrate(err)
		}
	}
	// The shim would hand the provider's answer to the engine, and that is not to be had here.
	t.result.Outputs = t.migratedOutputs()
	t.checkDiff(diff)
	for _, check := range []Check{Idempotent, BareReads} {
		t.skipped[check] = "the provider has a change to make, and only the cloud knows the result"
	}
	return true
}

// migratedOutputs is what the provider is given as old outputs.
func (t *trial) migratedOutputs() resource.PropertyMap {
	p := t.newProcess()
	witness := &witness{ResourceProviderServer: t.bare}
	p.barrier.ResourceProviderServer = witness
	_, _ = t.diff(p, t.stored.State, t.result.Inputs) // it has worked once
	return secrets.Follow(t.stored.Outputs, decode(witness.outputs))
}

// programInputs is the migrated stored inputs, less what the provider filled in.
func (t *trial) programInputs() (resource.PropertyMap, error) {
	rules := t.rules.Lookup(t.urn.Type()).Rules
	current := t.schemaVersion(t.urn.Type())
	result, err := recovering(t.ctx, rules, func(context.Context, rule.Chain) (rule.Result, error) {
		ruled, err := rules.Apply(rule.Inputs, t.stored.Inputs, rule.Context{Stored: rules.StoredVersion(t.stored.Outputs), Current: &current})
		if err != nil {
			return ruled, err
		}
		return rule.ChainOf(t.settings.Upgraders().Reshape(t.urn.Type(), value.Plain(ruled.Properties))).Apply(rule.Inputs, ruled.Properties, rule.Context{})
	})
	return withoutDefaults(resource.NewProperty(result.Properties)).ObjectValue(), err
}

func withoutDefaults(v resource.PropertyValue) resource.PropertyValue {
	switch inner := v.V.(type) {
	case *resource.Secret:
		return resource.MakeSecret(withoutDefaults(inner.Element))
	case []resource.PropertyValue:
		items := make([]resource.PropertyValue, len(inner))
		for i, item := range inner {
			items[i] = withoutDefaults(item)
		}
		return resource.NewProperty(items)
	case resource.PropertyMap:
		defaults, _ := inner[bridgestate.DefaultsKey].V.([]resource.PropertyValue)
		given := resource.PropertyMap{}
		for key, field := range inner {
			if !bridgestate.IsReserved(key) && !slices.ContainsFunc(defaults, resource.NewProperty(string(key)).DeepEquals) {
				given[key] = withoutDefaults(field)
			}
		}
		return resource.NewProperty(given)
	}
	return v
}

// check returns the checked inputs, or else the given ones and why the provider rejects them.
func (t *trial) check(server pulumirpc.ResourceProviderServer, olds, news resource.PropertyMap) (checked resource.PropertyMap, problem string) {
	resp, err := server.Check(t.ctx, &pulumirpc.CheckRequest{
		Urn: string(t.urn), Name: t.urn.Name(), Type: string(t.urn.Type()), Olds: encode(olds), News: encode(news), RandomSeed: make([]byte, 32),
	})
	if err != nil {
		return news, status.Convert(err).Message()
	}
	var reasons []string
	for _, failure := range resp.GetFailures() {
		reasons = append(reasons, failure.GetReason())
	}
	if reasons != nil {
		return news, slices.Min(reasons) // the provider's order is not fixed
	}
	return decode(resp.GetInputs()), ""
}

// diff answers as the engine would where the provider does not know.
func (t *trial) diff(server pulumirpc.ResourceProviderServer, state migrate.State, news resource.PropertyMap) (*pulumirpc.DiffResponse, error) {
	resp, err := server.Diff(t.ctx, &pulumirpc.DiffRequest{
		Id: string(state.ID), Urn: string(t.urn), Name: t.urn.Name(), Type: string(t.urn.Type()),
		Olds: encode(state.Outputs), OldInputs: encode(state.Inputs), News: encode(news),
	})
	if err != nil || resp.GetChanges() != pulumirpc.DiffResponse_DIFF_UNKNOWN {
		return resp, err
	}
	resp = rpc.Copy(resp)
	resp.Changes, resp.Diffs = pulumirpc.DiffResponse_DIFF_NONE, nil
	for _, key := range value.ChangedKeys(state.Inputs, news) {
		resp.Changes, resp.Diffs = pulumirpc.DiffResponse_DIFF_SOME, append(resp.Diffs, string(key))
	}
	return resp, nil
}

func (t *trial) update(p *process, state migrate.State, news resource.PropertyMap) (*pulumirpc.UpdateResponse, error) {
	return p.Update(t.ctx, &pulumirpc.UpdateRequest{
		Id: string(state.ID), Urn: string(t.urn), Name: t.urn.Name(), Type: string(t.urn.Type()),
		Olds: encode(state.Outputs), OldInputs: encode(state.Inputs), News: encode(news),
	})
}

// A witness notes the outputs of the first Diff.
type witness struct {
	pulumirpc.ResourceProviderServer
	outputs *structpb.Struct
}

func (w *witness) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	if w.outputs == nil {
		w.outputs = req.GetOlds()
	}
	return w.ResourceProviderServer.Diff(ctx, req)
}

// Every map here came through the protocol's own types, so converting it cannot fail.

func encode(m resource.PropertyMap) *structpb.Struct {
	s, _ := rpc.Encode(m)
	if s == nil {
		return &structpb.Struct{}
	}
	return s
}

func decode(s *structpb.Struct) resource.PropertyMap {
	m, _ := rpc.Decode(s)
	return m
}
