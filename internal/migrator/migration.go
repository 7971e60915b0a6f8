package migrator

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// A Migration is one call about one resource, as far as the stages have taken it.
type Migration struct {
	*subject
	// Now is the resource as the provider is to see it.
	Now Resource

	// outcome is what later calls of the step may reuse. See [settle].
	outcome operation.Migration
	// reasons says why the state is stale.
	reasons []operation.Reason
	// fromRead has the outputs that a read has given, and followed the properties that follow a changed ID.
	fromRead, followed []resource.PropertyKey

	// inputRules has the declared rules, and then those that the schema implies. ruledInputs is what they did to the
	// stored inputs.
	inputRules  rule.Chain
	ruledInputs rule.Result
	ignored     ignoredPaths
	// unfollowed has the references to a changed ID that stay as they are stored.
	unfollowed []reference

	// reportedID is set if a linked provider says that it has migrated the ID, and readID if a read has another.
	reportedID, readID string
	// erased is the result of upgraders that do nothing but erase values.
	erased resource.PropertyMap
}

// A subject is the part of a migration that no stage changes.
type subject struct {
	Migrator
	// Given is the resource as the engine has it.
	Given Resource

	provider  Provider
	operation *operation.Operation
	entry     ruleset.Entry
	// noted is what earlier calls of the step have left for this one.
	noted operation.Step
	// extras is empty outside a trial.
	extras Extras
}

// A stage is one part of migrating. With an error it returns the migration as far as it has got.
type stage func(context.Context, Migration) (Migration, error)

func run(ctx context.Context, m Migration, stages ...stage) (Migration, error) {
	for _, stage := range stages {
		var err error
		if m, err = stage(ctx, m); err != nil {
			return m, m.Fail(err)
		}
	}
	return m, nil
}

// Stored migrates the stored state, for a call that has no new inputs. It reads nothing from the cloud.
func Stored(ctx context.Context, m Migration) (Migration, error) {
	return run(ctx, m, migrateOutputs, migrateInputs)
}

// Prepare runs the stages that Diff and Update share, so that the provider sees the same in both.
func Prepare(ctx context.Context, m Migration) (Migration, error) {
	return run(ctx, m,
		migrateOutputs,   // the rules, and then a linked provider's upgraders
		migrateInputs,    // the rules, and what the schema implies
		readForRule,      // the cloud, if a refresh rule asks
		takeFromRead,     // what a trial has chosen from a read
		followIgnored,    // the paths in ignoreChanges
		translateNews,    // kept names, and what Check had to assume
		followReferences, // other resources' changed IDs
		restoreIgnored,   // ignored values that moved
	)
}

func (m Migration) isStale() bool { return len(m.reasons) > 0 }

// isTranslated reports whether the provider is to see other properties than the engine sent.
func (m Migration) isTranslated() bool {
	return !value.Identical(m.Now.Inputs, m.Given.Inputs) ||
		!value.Identical(m.Now.Outputs, m.Given.Outputs) ||
		!value.Identical(m.Now.News, m.Given.News)
}

func (m Migration) because(reason operation.Reason) Migration {
	m.reasons = append(slices.Clip(m.reasons), reason)
	return m
}

// wasUpgraded reports whether an upgrader has changed an output.
func (m Migration) wasUpgraded(key resource.PropertyKey) bool {
	return slices.Contains(m.outcome.Upgraded, key)
}

// secrets is all that is secret about the resource, before and after the stages so far.
func (m Migration) secrets() secrets.Set {
	return secrets.Of(m.Given.Inputs, m.Given.Outputs, m.Given.News, m.Now.Inputs, m.Now.Outputs, m.Now.News)
}

// SchemaVersion is the version that the provider would give the resource's state. Only a bridged one has any.
func (m Migration) SchemaVersion(ctx context.Context) (version int, isBridged bool) {
	stored := migrate.State{ID: resource.ID(m.Now.ID), Inputs: plain(m.Now.Inputs), Outputs: plain(m.Now.Outputs)}
	return m.Upgrader.SchemaVersion(ctx, m.Now.URN, stored)
}

// isBehind reports whether the provider will run its upgraders inside the call, as a released binary does.
func (m Migration) isBehind(ctx context.Context) bool {
	current, known := m.SchemaVersion(ctx)
	stored, err := bridgestate.Version(m.Now.Outputs)
	return known && err == nil && stored < current
}

func (m Migration) ruleContext(ctx context.Context) rule.Context {
	if m.entry.Rules.NeedsVersion() {
		if version, known := m.SchemaVersion(ctx); known {
			return rule.Context{Current: &version}
		}
	}
	return rule.Context{}
}

// note leaves something in the ledger for later calls of the step. It does not change s.noted.
func (s *subject) note(edit func(*operation.Step)) {
	s.operation.Edit(s.Given.URN, func(r *operation.Record) { edit(&r.Step) })
}

// End clears those notes, once the engine has finished with the resource.
func (s *subject) End() { s.note(func(n *operation.Step) { *n = operation.Step{} }) }

// Emit shows an event on the resource.
func (s *subject) Emit(ctx context.Context, event operation.Event) {
	s.process.Emit(ctx, s.Given.URN, event)
}

func (s *subject) warn(ctx context.Context, warnings []string) {
	for _, warning := range warnings {
		s.Emit(ctx, operation.Warning("%s", warning))
	}
}
