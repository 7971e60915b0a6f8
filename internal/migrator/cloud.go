package migrator

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A read shows drift too, and some providers blank a value that the cloud does not give back. Storing either
// could replace a resource, so migrating takes from a read only what state lacks.

// A Cloud is what a read of one resource has shown. The zero value allows that read.
type Cloud struct {
	Forbidden bool
	read      *migrate.State
}

// Forget allows another read.
func (c *Cloud) Forget() { c.read = nil }

func (c *Cloud) hasNoObject() bool { return c.read != nil && c.read.ID == "" }

// ErrNoObject means that a read has found nothing.
var ErrNoObject = errors.New("its object no longer exists")

// ErrNoRead means that the provider has no such call.
var ErrNoRead = errors.New("it must be read, and its provider cannot read")

// readCloud is the only read that migrating makes. It keeps each set in its stored order.
func readCloud(ctx context.Context, m Migration, why string) (migrate.State, error) {
	cloud := cmp.Or(m.extras.Cloud, &Cloud{})
	if cloud.Forbidden {
		return migrate.State{}, &rule.Error{Problem: "it must be read, " + why, Fix: "Leave out --no-read."}
	}
	if cloud.read == nil {
		m.Emit(ctx, operation.Reading{Why: why})
		read, err := m.provider.Read(ctx, m.Now)
		if errors.Is(err, ErrNoRead) {
			return migrate.State{}, err
		}
		if err != nil { // it may work for another proposal
			return migrate.State{}, errors.New("reading it failed: " + err.Error())
		}
		cloud.read = &read
	}
	if cloud.hasNoObject() {
		return migrate.State{}, &rule.Error{
			Problem: "it must be read to be migrated, and no longer exists", Fix: "Run `pulumi refresh` first.",
		}
	}

	mayBeSet := func(path rule.Path) bool { return m.Upgrader.MayBeSet(ctx, m.Now.URN.Type(), path) }
	outputs := rule.KeepOrder(m.Now.Outputs, cloud.read.Outputs, mayBeSet)
	return migrate.State{ID: cloud.read.ID, Outputs: secrets.Follow(m.Now.Outputs, outputs, m.Given.Inputs)}, nil
}

// readForRule carries out a refresh rule, unless the engine has just read the resource itself.
func readForRule(ctx context.Context, m Migration) (Migration, error) {
	refresh := m.outcome.Refresh
	if refresh == nil || m.noted.MigratedByRead == m.process { // an old binary's read lacks the new values
		return m, nil
	}
	read, err := readCloud(ctx, m, "for rule "+refresh.Title())
	if err != nil {
		return m, err
	}
	id, outputs := pickNamed(ctx, m, read, refresh.NamedPaths())
	ruled, err := m.apply(ctx, m.entry.Rules, rule.Outputs, outputs, m.ruleContext(ctx))
	if err = errors.Join(err, refuseSecretID(ctx, m, id)); err != nil {
		return m, err
	}

	m.outcome.Refresh = nil
	if ruled.Refresh != nil {
		m.Emit(ctx, operation.Warning(
			"the condition of rule %s still holds after reading, so every run will read this resource",
			ruled.Refresh.Title()))
	} else {
		if changed := value.ChangedKeys(m.Now.Outputs, ruled.Properties); len(changed) > 0 {
			m = m.because(operation.ByRefreshRule(changed))
			m.fromRead = slices.Concat(m.fromRead, changed)
		}
		if id != m.Now.ID {
			m.outcome.PresentID = id
		}
		m.Now.ID = id
		m.Now.Outputs = ruled.Properties
	}
	m = settle(ctx, m)
	outcome := m.outcome
	m.note(func(n *operation.Step) { n.Migration = &outcome }) // even if nothing changed: one read is enough
	return m, nil
}

// pickNamed takes from a read the paths that a rule names, and what state lacks. With no path it takes all.
func pickNamed(
	ctx context.Context, m Migration, read migrate.State, named []rule.Path,
) (id string, outputs resource.PropertyMap) {
	id = firstRealID(string(read.ID), m.Given.ID)
	if len(named) == 0 {
		return id, read.Outputs
	}
	paths := slices.Concat(named, absentPaths(m.Now.Outputs, read.Outputs))
	if !m.isBehind(ctx) { // else its upgraders expect the old shapes
		paths = append(paths, misfitPaths(nil, resource.NewProperty(m.Now.Outputs), resource.NewProperty(read.Outputs))...)
	}
	if !slices.ContainsFunc(named, func(path rule.Path) bool { return rule.Root(path) == bridgestate.IDKey }) {
		id = m.Now.ID
	}
	return id, rule.Graft(m.Now.Outputs, read.Outputs, paths)
}

// withRead notes that some outputs come from a read.
func withRead(m Migration, keys []resource.PropertyKey) Migration {
	m.fromRead = slices.Concat(m.fromRead, keys)
	return m.because(operation.ByRead(keys))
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
