package shim

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/wire"
)

// read migrates, then delegates. An import has no state, and so nothing to migrate.
func (c *call) read(req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	state := storedState{req.GetId(), req.GetInputs(), req.GetProperties()}
	hasState := len(state.outputs.GetFields()) > 0
	var m *migration
	var inputs migratedInputs
	if hasState {
		var err error
		if state, m, inputs, err = c.migrateWhole(state); err != nil {
			return nil, err
		}
	}
	forwarded := wire.Copy(req)
	forwarded.Id, forwarded.Inputs, forwarded.Properties = state.id, state.inputs, state.outputs
	c.retype(&forwarded.Urn, &forwarded.Type)

	resp, err := c.next.read(forwarded)
	resp, err = editState(resp, err, func(outputs, read **structpb.Struct) {
		*outputs, *read = c.markUpgraded(wire.MarkRenamed(*outputs, state.outputs), state.outputs), wire.MarkRenamed(*read, state.inputs)
	})
	c.memory.forget(c.urn)
	if hasState && err == nil {
		migrated := m.touched || m.refresh != nil
		if migrated { // otherwise a new ID is news from the cloud, which dependents must hear
			c.ids.add(req.GetId(), resp.GetId())
		}
		c.learnID(m.stored, resp.GetId())
		c.memory.note(c.urn, func(n *notes) { n.migratedByRead, n.refreshBeforeUpdate = migrated, resp.GetRefreshBeforeUpdate() })
	}
	if hasState && m.touched {
		resp, err = editState(resp, err, func(_, read **structpb.Struct) { *read = wire.Mark(*read, m.movedSecrets(state.outputs)) })
	}
	if !c.entry.Rules.Keeps() {
		return resp, err
	}
	return editState(resp, err, func(outputs, read **structpb.Struct) {
		*outputs = edited(*outputs, c.entry.Rules.WithKept)
		*read = edited(*read, func(m resource.PropertyMap) resource.PropertyMap { return inputs.rules.WithUsed(m, inputs.Changes) })
	})
}

// migrateWhole migrates the state of a call that has no new inputs.
func (c *call) migrateWhole(state storedState) (storedState, *migration, migratedInputs, error) {
	var inputs migratedInputs
	m, err := c.migrate(state)
	if err != nil || !m.touched && len(c.entry.Rules) == 0 {
		return state, m, inputs, err
	}
	if inputs, err = c.migrateInputs(state.inputs, m.storedOutputs); err != nil || !m.touched && len(inputs.Changes) == 0 {
		return state, m, inputs, err
	}
	state.id = m.id
	err = encodeInto(fields{&state.inputs: inputs.Properties, &state.outputs: m.outputs})
	return state, m, inputs, c.fail(err, m.outputs)
}

// retype gives a request about a former type to the type that took its place.
func (c *call) retype(urn, token *string) {
	if now := c.providerURN(); now != c.urn {
		*urn, *token = string(now), string(c.entry.Type)
	}
}
