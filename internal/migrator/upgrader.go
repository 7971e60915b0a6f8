package migrator

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/migrate"
)

// An Upgrader runs the migrations that a provider has in code. There are three kinds: [None], one that is
// linked with the provider, and one for a released binary. Only UpgradeUnchanged sees secret marks. It
// changes no map that it is given, and is called concurrently.
type Upgrader interface {
	// SchemaVersion is the version that current state of a resource's type has, if that can be found out.
	// stored may be empty.
	SchemaVersion(ctx context.Context, urn resource.URN, stored migrate.State) (version int, ok bool)
	// HasHooks reports whether the provider can move values of a type with no new schema version.
	HasHooks(t tokens.Type) bool
	// MayBeSet is false only if the provider says that the order of the list at a path of outputs counts.
	MayBeSet(ctx context.Context, t tokens.Type, path rule.Path) bool
	// Reshape returns the rules that would give inputs the names and shapes of the current schema.
	Reshape(t tokens.Type, inputs resource.PropertyMap) []migrate.Rule

	// Upgrade runs before the provider sees a resource. state is what the rules made of stored. It returns
	// the present ID and, if it has upgraded them, the outputs.
	Upgrade(ctx context.Context, urn resource.URN, stored, state migrate.State) (migrate.State, error)
	// UpgradeUnchanged runs after a Diff that found no change. Only then can a released binary be made to show its
	// upgraded outputs. They are nil if there is nothing new. The ID is set only where the provider has said that it
	// migrated that. It may fail with [ErrNeedsRead] or [OnlyErases].
	UpgradeUnchanged(ctx context.Context, r Resource) (migrate.State, error)
}

// ErrNeedsRead means that state is stale, and that only a read would show what becomes of it.
var ErrNeedsRead = errors.New("only a read makes this provider show its upgraded state")

// OnlyErases means that the upgraders do nothing but erase stored values. That is worth storing only once a read has
// given those again.
type OnlyErases struct{ Outputs resource.PropertyMap }

func (OnlyErases) Error() string { return "the provider's upgraders only erase values" }

// None is the upgrader of a provider that has no migrations in code.
type None struct{}

// SchemaVersion implements [Upgrader].
func (None) SchemaVersion(context.Context, resource.URN, migrate.State) (int, bool) { return 0, false }

// HasHooks implements [Upgrader].
func (None) HasHooks(tokens.Type) bool { return false }

// MayBeSet implements [Upgrader].
func (None) MayBeSet(context.Context, tokens.Type, rule.Path) bool { return true }

// Reshape implements [Upgrader].
func (None) Reshape(tokens.Type, resource.PropertyMap) []migrate.Rule { return nil }

// Upgrade implements [Upgrader].
func (None) Upgrade(_ context.Context, _ resource.URN, _, state migrate.State) (migrate.State, error) {
	return migrate.State{ID: state.ID}, nil
}

// UpgradeUnchanged implements [Upgrader].
func (None) UpgradeUnchanged(context.Context, Resource) (migrate.State, error) {
	return migrate.State{}, nil
}

// Both runs one linked upgrader and then another. The second has the last word on schema versions, and
// sees the work of the first as it sees that of a rule. Either may be nil.
func Both(first, second Upgrader) Upgrader {
	if first == nil || second == nil {
		return cmp.Or(first, second)
	}
	return both{second, first}
}

type both struct {
	Upgrader
	first Upgrader
}

func (b both) SchemaVersion(ctx context.Context, urn resource.URN, stored migrate.State) (int, bool) {
	if version, ok := b.Upgrader.SchemaVersion(ctx, urn, stored); ok {
		return version, true
	}
	return b.first.SchemaVersion(ctx, urn, stored)
}

// HasHooks is true because the first upgrader needs no version of the second's to move a value.
func (both) HasHooks(tokens.Type) bool { return true }

func (b both) Reshape(t tokens.Type, inputs resource.PropertyMap) []migrate.Rule {
	return slices.Concat(b.first.Reshape(t, inputs), b.Upgrader.Reshape(t, inputs))
}

func (b both) Upgrade(ctx context.Context, urn resource.URN, stored, state migrate.State) (migrate.State, error) {
	early, err := b.first.Upgrade(ctx, urn, stored, state)
	if err != nil {
		return early, err
	}
	if early.Outputs != nil {
		state.ID, state.Outputs = cmp.Or(early.ID, state.ID), early.Outputs
	}
	late, err := b.Upgrader.Upgrade(ctx, urn, stored, state)
	if late.Outputs == nil {
		late.Outputs = early.Outputs
	}
	return late, err
}

type formerlyKey struct{}

func withFormerly(ctx context.Context, types []tokens.Type) context.Context {
	return context.WithValue(ctx, formerlyKey{}, types)
}

// Formerly gives the former types of the resource that [Upgrader.Upgrade] was called for.
func Formerly(ctx context.Context) []tokens.Type {
	types, _ := ctx.Value(formerlyKey{}).([]tokens.Type)
	return types
}

type reporterKey struct{}

// Report shows an event on the resource that an upgrader was called for, with its secrets redacted.
func Report(ctx context.Context, event operation.Event) {
	if report, ok := ctx.Value(reporterKey{}).(func(operation.Event)); ok {
		report(event)
	}
}

// WithoutReports returns a context on which [Report] does nothing.
func WithoutReports(ctx context.Context) context.Context {
	return context.WithValue(ctx, reporterKey{}, nil)
}
