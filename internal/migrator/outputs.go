package migrator

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// migrateOutputs runs the rules and then the upgrader on the stored ID and outputs, once in a step.
func migrateOutputs(ctx context.Context, m Migration) (Migration, error) {
	if earlier := m.noted.Migration; earlier.IsOf(m.process, m.Given.ID, m.Given.Outputs) {
		m.outcome = *earlier
		m.reasons = earlier.Reasons
		m.Now.ID = earlier.ID
		m.Now.Outputs = earlier.Outputs
		return m, nil
	}
	m.outcome = operation.Migration{By: m.process, StoredID: m.Given.ID, StoredOutputs: m.Given.Outputs}
	if len(m.Given.Outputs) == 0 && len(m.entry.Rules) == 0 {
		return settle(ctx, m), nil
	}

	ruleCtx := m.ruleContext(ctx)
	ruleCtx.ID = m.Given.ID
	ruled, err := m.apply(ctx, m.entry.Rules, rule.Outputs, m.Given.Outputs, ruleCtx)
	if err != nil {
		return m, err
	}
	m.warn(ctx, ruled.Warnings)
	m.outcome.Refresh = ruled.Refresh
	m.Now.ID = firstRealID(ruled.ID, m.Given.ID)
	m.Now.Outputs = idsOf(ctx, m).put(ruled.Properties, m.Now.ID)

	m, written := explainRules(ctx, m, ruled.Changes)
	if m, err = upgrade(ctx, describe(m), written); err != nil {
		return m, err
	}
	return settle(ctx, m), nil
}

// explainRules says why the rules make the state stale, if they do. It also returns the outputs that upstream
// wrote: the stored ones, without any kept names if those are all that the rules took out.
func explainRules(ctx context.Context, m Migration, changes []rule.Change) (Migration, resource.PropertyMap) {
	stored := m.Given.Outputs
	if len(changes) == 0 && !m.entry.Rules.Keeps() {
		return m, stored
	}

	toStore := m.entry.Rules.WithKept(m.Now.Outputs)
	if differing := value.ChangedKeys(stored, toStore); len(differing) > 0 || rule.Relabels(changes) {
		for _, applied := range rule.Applied(changes) {
			m = m.because(operation.ByRule{Rule: applied})
		}
		if !m.isStale() {
			m = m.because(operation.LacksKeptNames(differing))
		}
		m.outcome.Invisible = rule.Relabels(changes)
		return m, stored
	}

	if exposed := secrets.ExposedKeys(stored, toStore); len(exposed) > 0 {
		m = m.because(operation.LacksMarks(exposed))
		m.outcome.Invisible = true
		m.Emit(ctx, operation.Warning(
			"%s is stored in plain text, and is secret under its other name. If additionalSecretOutputs "+
				"lists one, it must list both. The stack's history still holds the value, so rotate it",
			operation.Names(exposed)))
	}
	return m, m.Now.Outputs
}

// upgrade runs an upgrader that can be called before the provider sees the state.
func upgrade(ctx context.Context, m Migration, written resource.PropertyMap) (Migration, error) {
	ruled := migrate.State{ID: resource.ID(m.Now.ID), Inputs: plain(m.Given.Inputs), Outputs: plain(m.Now.Outputs)}
	stored := ruled
	if !value.Identical(written, m.Now.Outputs) {
		stored.ID = resource.ID(m.Given.ID)
		stored.Outputs = plain(written)
	}
	upgrader, urn := m.Upgrader, m.Now.URN
	result, err := callUpgrader(withFormerly(ctx, m.entry.Formerly), m, func(ctx context.Context) (migrate.State, error) {
		return upgrader.Upgrade(ctx, urn, stored, ruled)
	})
	if err != nil {
		return m, err
	}
	m.outcome.PresentID = firstRealID(string(result.ID), m.Now.ID, m.Given.ID)
	if result.Outputs == nil {
		return m, nil
	}
	return takeUpgraded(ctx, m, written, result)
}

// takeUpgraded makes an upgrader's result the state of the migration. written is the outputs before the rules.
func takeUpgraded(
	ctx context.Context, m Migration, written resource.PropertyMap, result migrate.State,
) (Migration, error) {
	before := m.Now.Outputs
	after := secrets.Follow(before, result.Outputs, m.Given.Inputs, m.Given.News)
	upgraded := value.VisiblyChangedKeys(before, after)
	for _, key := range upgraded {
		ruledToo := !value.Equal(written[key], before[key]) && !value.IsBlank(before[key])
		if ruledToo && (key == idsOf(ctx, m).holder(after) || value.IsBlank(after[key])) {
			return m, &rule.Error{
				Problem: fmt.Sprintf("both a rule and the provider's own upgrader change %s", key),
				Fix:     "The provider must remove that rule, or narrow it with `only: inputs`.",
			}
		}
	}
	id := firstRealID(string(result.ID), m.Now.ID, m.Given.ID)
	if err := refuseSecretID(ctx, m, id); err != nil {
		return m, err
	}

	// Run the rules again on the upgrader's result. Otherwise the next run could match them, and update a second
	// time.
	again, err := m.apply(ctx, m.entry.Rules, rule.Outputs, after, m.ruleContext(ctx))
	if err != nil {
		return m, err
	}
	if rule.Relabels(again.Changes) {
		return m, &rule.Error{
			Problem: "a schemaVersion rule also matches upgraded state, so upgraders would run twice",
			Fix:     "The provider must narrow that rule's `when`.",
		}
	}
	m.Now.ID = id
	m.Now.Outputs = again.Properties
	m.outcome.PresentID = id
	m.outcome.Upgraded = upgraded

	// A hook may edit what the cloud answers. Storing that would last only until the next Read.
	if len(upgraded) > 0 && !wasJustRead(m) {
		m = m.because(operation.ByUpgrader(upgraded))
	}
	from, _ := bridgestate.Version(before) // the upgrader has accepted it
	to, _ := bridgestate.Version(after)
	if m.VersionUpdates && from != to {
		m = m.because(operation.NewVersion{From: from, To: to})
		m.outcome.Invisible = true
	}
	return m, nil
}

// settle records the migrated ID and outputs in the ledger, for later calls and for dependents.
func settle(ctx context.Context, m Migration) Migration {
	// Upstream may undo what a rule did. Storing that again and again would never end.
	if m.isStale() && !m.outcome.Invisible && !changesStoredOutputs(m) {
		m.reasons = nil
	}
	m.outcome.ID = m.Now.ID
	m.outcome.Outputs = m.Now.Outputs
	m.outcome.Reasons = m.reasons
	m.outcome.PresentID = idsOf(ctx, m).present()

	ids := idsOf(ctx, m)
	for _, change := range ids.changes() {
		m.operation.AddIDChange(change)
	}
	ofObject := ids.ofObject()
	outcome := m.outcome
	m.operation.Edit(m.Given.URN, func(r *operation.Record) {
		r.IDs = ofObject
		if !value.Identical(outcome.Outputs, outcome.StoredOutputs) {
			r.Step.Migration = &outcome
		}
	})
	return m
}

func changesStoredOutputs(m Migration) bool {
	return len(value.ChangedKeys(m.Given.Outputs, m.entry.Rules.WithKept(m.Now.Outputs))) > 0
}
