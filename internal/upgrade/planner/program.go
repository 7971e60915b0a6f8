package planner

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A view is what a program is shown in place of the engine's answers.
type view struct {
	// state gives a stored resource's ID and outputs. What it leaves empty stays as the engine has it.
	state func(urn resource.URN, storedID string) migrate.State
	// others are the stacks whose outputs are shown as planned.
	others []observed.OtherStack
}

// plannedID is the view of the first preview. The engine takes new outputs from an Update, but keeps an old ID.
func (r *run) plannedID(urn resource.URN, storedID string) migrate.State {
	var object *observed.Object
	r.locked(func() { object = r.objects[urn] })
	if object != nil && r.shows(object) {
		return migrate.State{ID: object.State.ID}
	}
	if found := r.result(urn); found != nil && found.Err == nil && storedID == string(found.Stored.ID) {
		return migrate.State{ID: found.Plan.State.ID}
	}
	return migrate.State{}
}

// show marks the outputs that the program makes secret, as the engine would.
func (v view) show(urn resource.URN, id *string, outputs **structpb.Struct, secretOutputs []string) {
	state := v.state(urn, *id)
	if state.ID != "" {
		*id = string(state.ID)
	}
	if state.Outputs == nil {
		return
	}
	shown := state.Outputs.Copy()
	for key, output := range shown {
		if slices.Contains(secretOutputs, string(key)) && !output.IsSecret() {
			shown[key] = resource.MakeSecret(output)
		}
	}
	*outputs, _ = rpc.Encode(shown) // they came through the protocol
}

// started sees a program's config and environment. Pulumi hides secret config in all that it prints, and so must a report.
func (r *run) started(req *pulumirpc.RunRequest, variables []string) {
	r.locked(func() { r.source = sourceOf(req.GetInfo()) })
	config := resource.PropertyMap{}
	for _, key := range req.GetConfigSecretKeys() {
		config[resource.PropertyKey(key)] = resource.MakeSecret(resource.NewProperty(req.GetConfig()[key]))
	}
	r.hide(&r.configured, secrets.OfConfig(config))
	r.hide(&r.hidden, secrets.Of(addedByPulumi(variables)))
}

// addedByPulumi has the variables of the stack's ESC environment. Nothing says which of them are secret, so it takes
// all for that which are long enough to be a credential.
func addedByPulumi(variables []string) resource.PropertyMap {
	const shortestCredential = 16
	added := resource.PropertyMap{}
	for _, entry := range variables {
		name, text, _ := strings.Cut(entry, "=")
		isPlumbing := strings.HasPrefix(name, "PULUMI_") || strings.HasPrefix(name, "STATESHIM_") || name == "PATH" || name == "PWD"
		if !isPlumbing && len(text) >= shortestCredential && text != os.Getenv(name) {
			added[resource.PropertyKey(name)] = resource.MakeSecret(resource.NewProperty(text))
		}
	}
	return added
}

// stateMigrationsField is that of a registration, which SDKs newer than the one in go.mod send.
const stateMigrationsField = 43

func (r *run) registered(req *pulumirpc.RegisterResourceRequest, resp *pulumirpc.RegisterResourceResponse) {
	urn := resource.URN(resp.GetUrn())
	var isNoted bool
	r.locked(func() {
		_, isNoted = r.registrations.Inputs[urn]
		r.secretOutputs[urn] = req.GetAdditionalSecretOutputs()
		r.positions[urn] = r.source.positionOf(req)
		if rpc.Has(req, stateMigrationsField) || r.migratedByProgram[resource.URN(req.GetParent())] {
			r.migratedByProgram[urn] = true
		}
	})
	if !isNoted { // a provider's Check has them after ignoreChanges and transforms
		r.noteInputs(urn, req.GetObject())
	}
	r.view.show(urn, &resp.Id, &resp.Object, req.GetAdditionalSecretOutputs())
}

func (r *run) noteInputs(urn resource.URN, given *structpb.Struct) {
	inputs, _ := rpc.Decode(given) // what cannot be read stays as stored
	r.hide(&r.hidden, secrets.Of(inputs))
	r.locked(func() { r.registrations.Inputs[urn] = inputs })
}

func (r *run) registeredOutputs(_ context.Context, req *pulumirpc.RegisterResourceOutputsRequest) error {
	outputs, _ := rpc.Decode(req.GetOutputs()) // what cannot be read stays as stored
	r.hide(&r.hidden, secrets.Of(outputs))
	r.locked(func() { r.registrations.Outputs[resource.URN(req.GetUrn())] = outputs })
	return nil
}

// invoked sees an SDK rebuild a reference to a resource, for which it asks the engine for that one's state.
func (r *run) invoked(req *pulumirpc.ResourceInvokeRequest, resp *pulumirpc.InvokeResponse) {
	fields := resp.GetReturn().GetFields()
	if req.GetTok() != "pulumi:pulumi:getResource" || fields["id"].GetStringValue() == "" {
		return
	}
	id := fields["id"].GetStringValue()
	outputs := fields["state"].GetStructValue()
	urn := resource.URN(fields["urn"].GetStringValue())
	var secretOutputs []string
	r.locked(func() { secretOutputs = r.secretOutputs[urn] })
	r.view.show(urn, &id, &outputs, secretOutputs)
	fields["id"], fields["state"] = structpb.NewStringValue(id), structpb.NewStructValue(outputs)
}

// A get is an object that the program reads. To a provider, one with state looks like a refresh.
type get struct {
	token    tokens.Type
	name, id string
}

func (r *run) asksToRead(req *pulumirpc.ReadResourceRequest) {
	r.locked(func() { r.gets[get{tokens.Type(req.GetType()), req.GetName(), req.GetId()}] = true })
}

// wasRead shows a StackReference the outputs that its stack is to have.
func (r *run) wasRead(req *pulumirpc.ReadResourceRequest, resp *pulumirpc.ReadResourceResponse) {
	if tokens.Type(req.GetType()) != observed.StackReferenceType {
		return
	}
	i := slices.IndexFunc(r.view.others, func(other observed.OtherStack) bool {
		return observed.RefersTo(req.GetId(), resource.URN(resp.GetUrn()).Project(), other.Name)
	})
	if i < 0 {
		return
	}
	resp.Properties = rpc.Edited(resp.GetProperties(), func(state resource.PropertyMap) resource.PropertyMap {
		stored, _ := value.Unwrap(state["outputs"])
		outputs, _ := stored.V.(resource.PropertyMap)
		outputs, state = outputs.Copy(), state.Copy()
		maps.Copy(outputs, r.view.others[i].Outputs)
		state["outputs"] = resource.NewProperty(outputs)
		return state
	})
}
