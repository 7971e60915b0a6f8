package migration

import (
	"context"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
)

// Read gives the provider migrated state. An import has no state, and so nothing to migrate.
func (l *Layer) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	s, err := l.newStep(ctx, request{
		urn: req.GetUrn(), id: req.GetId(), inputs: req.GetInputs(), outputs: req.GetProperties(),
	})
	if err != nil {
		return nil, err
	}
	hasState := len(s.given.outputs) > 0
	if hasState {
		if err := s.run(s.migrateOutputs, s.migrateInputs); err != nil {
			return nil, err
		}
	}
	resp, err := s.sendRead(req)
	if s.end(); hasState && err == nil {
		if err := s.noteRead(resp); err != nil {
			return nil, s.fail(err)
		}
	}
	// A provider derives the inputs that it reads from outputs, under names that the stored inputs may not have.
	exit := s.answerOfProvider()
	inputsExit := secrets.Exit{Stored: s.now.inputs, Sent: s.now.inputs}
	return rpc.EditState(resp, err, func(outputs, inputs **structpb.Struct) {
		*outputs = rpc.Edited(*outputs, func(read resource.PropertyMap) resource.PropertyMap {
			read = s.outputsExit(exit)(read)
			inputsExit.Like = changedFrom(s.given.outputs, read)
			if s.Upgrader.HasHooks(s.entry.Type) {
				s.note(func(n *operation.Step) { n.ReadBy, n.ReadOutputs = s.process, read })
			}
			return read
		})
		*inputs = rpc.Edited(*inputs, s.inputsExit(inputsExit, s.ruledInputs.Changes))
	})
}

func (s *step) sendRead(req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	req = rpc.Copy(req)
	if err := s.encode(target{&req.Urn, &req.Type, &req.Id, &req.Inputs, &req.Properties, nil}); err != nil {
		return nil, err
	}
	resp, err := s.next().Read(s.ctx, req)
	return resp, s.redacted(err)
}

// noteRead leaves what a Read has shown for later calls.
func (s *step) noteRead(resp *pulumirpc.ReadResponse) error {
	migrated := s.migration.Refresh != nil || !value.Identical(s.now.outputs, s.given.outputs)
	// If nothing migrates, a new ID is a real change in the cloud, and must not be hidden from dependents.
	if id := resp.GetId(); id != "" && id != s.migration.PresentID && (migrated || s.providerWillUpgrade()) {
		if err := s.refuseSecretID(id); err != nil {
			return err
		}
		s.operation.AddIDChange(
			s.idChange(s.given.id, id, s.providerWillUpgrade() && s.given.id == s.migration.PresentID))
	}
	// The engine takes the ID now that an earlier operation may have migrated. An upgrader builds the new one around
	// the old, or leaves the old in another output.
	if id := resp.GetId(); id != "" && id != s.given.id && s.mayMigrateIDs() {
		if change := s.idChange(s.given.id, id, true); change.StillIn != "" || strings.Contains(id, s.given.id) {
			s.operation.AddIDChange(change)
		}
	}
	flag := resp.GetRefreshBeforeUpdate()
	s.operation.Edit(s.urn, func(r *operation.Record) {
		if r.RefreshBeforeUpdate = &flag; migrated {
			r.Step.MigratedByRead = s.process
		}
	})
	return nil
}

// wasJustRead reports whether the stored outputs are the provider's own answer to a Read in this step.
func (s *step) wasJustRead() bool {
	return s.noted.ReadBy == s.process && len(value.ChangedKeys(s.noted.ReadOutputs, s.given.outputs)) == 0
}

// changedFrom picks the outputs that are not as stored.
func changedFrom(stored, outputs resource.PropertyMap) resource.PropertyMap {
	changed := resource.PropertyMap{}
	for _, key := range value.ChangedKeys(stored, outputs) {
		changed[key] = outputs[key]
	}
	return changed
}
