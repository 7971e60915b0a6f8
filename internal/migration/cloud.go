package migration

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A read shows drift too, and some providers blank a value that the cloud does not give back. Storing either
// could replace a resource, so migrating takes from a read only what state lacks.

// readCloud is the only read that migrating makes. It keeps each set in its stored order.
func (s *step) readCloud(why string) (migrate.State, error) {
	urn, cloud := s.providerURN(), cmp.Or(s.proposal.Cloud, &Cloud{})
	if cloud.Forbidden {
		return migrate.State{}, &rule.Error{Problem: "it must be read, " + why, Fix: "Leave out --no-read."}
	}
	if !cloud.made {
		s.emit(operation.Reading{Why: why})
		resp, err := s.sendRead(&pulumirpc.ReadRequest{
			Urn: string(urn), Name: urn.Name(), Type: string(urn.Type()),
			Inputs: s.request.inputs, Properties: s.request.outputs,
		})
		if status.Code(err) == codes.Unimplemented {
			return migrate.State{}, ErrNoRead
		}
		if err != nil { // it may work for another proposal
			return migrate.State{}, fmt.Errorf("reading it failed: %s", status.Convert(err).Message())
		}
		cloud.resp, cloud.made = resp, true
	}
	resp := cloud.resp
	if resp.GetId() == "" {
		return migrate.State{}, &rule.Error{
			Problem: "it must be read to be migrated, and no longer exists", Fix: "Run `pulumi refresh` first.",
		}
	}
	read, err := rpc.Decode(resp.GetProperties())
	if err != nil {
		return migrate.State{}, err
	}
	mayBeSet := func(path rule.Path) bool { return s.Upgrader.MayBeSet(s.ctx, urn.Type(), path) }
	read = rule.KeepOrder(s.now.outputs, read, mayBeSet)
	return migrate.State{ID: resource.ID(resp.GetId()), Outputs: secrets.Follow(s.now.outputs, read, s.given.inputs)}, nil
}

// readForRule carries out a refresh rule, unless the engine has just read the resource itself.
func (s *step) readForRule() error {
	refresh := s.migration.Refresh
	if refresh == nil || s.noted.MigratedByRead == s.process { // an old binary's read lacks the new values
		return nil
	}
	read, err := s.readCloud("for rule " + refresh.Title())
	if err != nil {
		return err
	}
	named, id, outputs := refresh.NamedPaths(), s.realID(string(read.ID)), read.Outputs
	if len(named) > 0 {
		paths := slices.Concat(named, absentPaths(s.now.outputs, read.Outputs))
		if !s.providerWillUpgrade() { // else its upgraders expect the old shapes
			paths = append(
				paths, misfitPaths(nil, resource.NewProperty(s.now.outputs), resource.NewProperty(read.Outputs))...)
		}
		outputs = rule.Graft(s.now.outputs, read.Outputs, paths)
		if !slices.ContainsFunc(named, func(path rule.Path) bool { return rule.Root(path) == bridgestate.IDKey }) {
			id = s.now.id
		}
	}
	ruled, err := s.apply(s.entry.Rules, rule.Outputs, outputs, s.ruleContext())
	if err = errors.Join(err, s.refuseSecretID(id)); err != nil {
		return err
	}
	s.reopen()
	s.migration.Refresh = nil
	if ruled.Refresh != nil {
		s.emit(operation.Warning(
			"the condition of rule %s still holds after reading, so every run will read this resource",
			ruled.Refresh.Title()))
	} else {
		if changed := value.ChangedKeys(s.now.outputs, ruled.Properties); len(changed) > 0 {
			s.addReason("refresh " + names(changed))
			s.fromRead = slices.Concat(s.fromRead, changed)
		}
		if id != s.now.id {
			s.migration.PresentID = id
		}
		s.now.id, s.now.outputs = id, ruled.Properties
	}
	s.settle()
	s.note(func(n *operation.Step) { n.Migration = s.migration }) // even if nothing changed: one read is enough
	return nil
}

// absentPaths lists the outputs that only the read has. A key that is new inside a map may be drift.
func absentPaths(stored, read resource.PropertyMap) (paths []rule.Path) {
	for _, key := range read.StableKeys() {
		_, had := stored[key]
		if !had && !bridgestate.DeltaHas(stored, key) && !bridgestate.IsReserved(key) && !value.IsNull(read[key]) {
			paths = append(paths, rule.Path{string(key)})
		}
	}
	return paths
}

// misfitPaths lists the places at and below path where the read has a value of another type.
func misfitPaths(path rule.Path, stored, read resource.PropertyValue) (paths []rule.Path) {
	stored, _ = value.Unwrap(stored)
	read, _ = value.Unwrap(read)
	switch have, want := value.TypeOf(stored), value.TypeOf(read); {
	case have == "" || want == "":
	case have != want:
		return []rule.Path{path}
	case stored.IsObject():
		for _, key := range stored.ObjectValue().StableKeys() {
			if !bridgestate.IsReserved(key) {
				at := append(slices.Clip(path), string(key))
				paths = append(paths, misfitPaths(at, stored.ObjectValue()[key], read.ObjectValue()[key])...)
			}
		}
	case stored.IsArray() && len(stored.ArrayValue()) == len(read.ArrayValue()):
		for i, item := range stored.ArrayValue() {
			paths = append(paths, misfitPaths(append(slices.Clip(path), i), item, read.ArrayValue()[i])...)
		}
	}
	return paths
}
