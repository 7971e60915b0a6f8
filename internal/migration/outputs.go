package migration

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/proto"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// migrateOutputs runs the rules and then the upgrader on the stored ID and outputs, once in a step.
func (s *step) migrateOutputs() error {
	if m := s.noted.Migration; m != nil && m.By == s.process && m.StoredID == s.given.id &&
		proto.Equal(m.StoredOutputs, s.request.outputs) {
		s.migration, s.reasons, s.now.id, s.now.outputs = m, m.Reasons, m.ID, m.Outputs
		return nil
	}
	s.migration = &operation.Migration{By: s.process, StoredID: s.given.id, StoredOutputs: s.request.outputs}
	if len(s.given.outputs) == 0 && len(s.entry.Rules) == 0 {
		s.settle()
		return nil
	}
	ruleCtx := s.ruleContext()
	ruleCtx.ID = s.given.id
	ruled, err := s.apply(s.entry.Rules, rule.Outputs, s.given.outputs, ruleCtx)
	if err != nil {
		return err
	}
	s.warn(ruled.Warnings)
	s.now.id, s.migration.Refresh = s.realID(ruled.ID), ruled.Refresh
	s.now.outputs = s.withID(ruled.Properties, s.now.id)

	written := s.explainRules(ruled.Changes)
	s.describe()
	if err := s.upgrade(written); err != nil {
		return err
	}
	s.settle()
	return nil
}

// explainRules says why the rules make the state stale, if they do. It returns the outputs that upstream
// wrote: the stored ones, without any kept names if those are all that the rules took out.
func (s *step) explainRules(changes []rule.Change) (written resource.PropertyMap) {
	if len(changes) == 0 && !s.entry.Rules.Keeps() {
		return s.given.outputs
	}
	toStore := s.entry.Rules.WithKept(s.now.outputs)
	if differing := value.ChangedKeys(s.given.outputs, toStore); len(differing) > 0 || rule.Relabels(changes) {
		s.reasons = rule.Summary(changes)
		if len(s.reasons) == 0 {
			s.reasons = []string{"restore the deprecated " + names(differing)}
		}
		s.migration.Invisible = rule.Relabels(changes)
		return s.given.outputs
	}
	if exposed := names(secrets.ExposedKeys(s.given.outputs, toStore)); exposed != "" {
		s.reasons, s.migration.Invisible = []string{"make " + exposed + " secret"}, true
		s.emit(operation.Warning(
			"%s is stored in plain text, and is secret under its other name. If additionalSecretOutputs "+
				"lists one, it must list both. The stack's history still holds the value, so rotate it", exposed))
	}
	return s.now.outputs
}

// upgrade runs an upgrader that can be called before the provider sees the state.
func (s *step) upgrade(written resource.PropertyMap) error {
	ruled := migrate.State{ID: resource.ID(s.now.id), Inputs: plain(s.given.inputs), Outputs: plain(s.now.outputs)}
	stored := ruled
	if !value.Identical(written, s.now.outputs) {
		stored.ID, stored.Outputs = resource.ID(s.given.id), plain(written)
	}
	result, err := callUpgrader(s, func(ctx context.Context) (migrate.State, error) {
		ctx = context.WithValue(ctx, formerlyKey{}, s.entry.Formerly)
		return s.Upgrader.Upgrade(ctx, s.providerURN(), stored, ruled)
	})
	if err != nil {
		return err
	}
	s.migration.PresentID = s.realID(string(result.ID), s.now.id)
	if result.Outputs == nil {
		return nil
	}
	return s.takeUpgraded(written, result)
}

// takeUpgraded makes an upgrader's result the state of the step. written is the outputs before the rules.
func (s *step) takeUpgraded(written resource.PropertyMap, result migrate.State) error {
	before := s.now.outputs
	after := secrets.Follow(before, result.Outputs, s.given.inputs, s.given.news)
	upgraded := value.NewsKeys(before, after)
	for _, key := range upgraded {
		ruledToo := !value.Equal(written[key], before[key]) && !value.IsBlank(before[key])
		if ruledToo && (key == s.idHolder(after) || value.IsBlank(after[key])) {
			return &rule.Error{
				Problem: fmt.Sprintf("both a rule and the provider's own upgrader change %s", key),
				Fix:     "The provider must remove that rule, or narrow it with `only: inputs`.",
			}
		}
	}
	id := s.realID(string(result.ID), s.now.id)
	if err := s.refuseSecretID(id); err != nil {
		return err
	}
	// Run the rules again on the upgrader's result. Otherwise the next run could match them, and update a second
	// time.
	again, err := s.apply(s.entry.Rules, rule.Outputs, after, s.ruleContext())
	if err != nil {
		return err
	}
	if rule.Relabels(again.Changes) {
		return &rule.Error{
			Problem: "a schemaVersion rule also matches upgraded state, so upgraders would run twice",
			Fix:     "The provider must narrow that rule's `when`.",
		}
	}
	s.now.id, s.now.outputs = id, again.Properties
	s.migration.PresentID, s.migration.Upgraded = id, upgraded
	// A hook may edit what the cloud answers. Storing that would last only until the next Read.
	if len(upgraded) > 0 && !s.wasJustRead() {
		s.addReason("upgrade " + names(upgraded))
	}
	from, _ := bridgestate.Version(before) // the upgrader has accepted it
	if to, _ := bridgestate.Version(after); s.VersionUpdates && from != to {
		s.addReason(fmt.Sprintf("schema version %d to %d", from, to))
		s.migration.Invisible = true
	}
	return nil
}

func (s *step) refuseSecretID(id string) error {
	if s.secrets().NewInID(s.given.id+" "+s.upstreamID(s.given.outputs), id) {
		return &rule.Error{
			Problem: "its new ID would hold a secret, and Pulumi stores every ID in plain text",
			Fix: "If that value need not be secret, unmark it with the previous provider version. " +
				"Otherwise replace the resource.",
		}
	}
	return nil
}

func (s *step) addReason(reason string) { s.reasons = append(slices.Clip(s.reasons), reason) }

// settle records the migrated ID and outputs in the ledger, for later calls and for dependents.
func (s *step) settle() {
	m := s.migration
	// Upstream may undo what a rule did. Storing that again and again would never end.
	if s.isStale() && !m.Invisible &&
		len(value.ChangedKeys(s.given.outputs, s.entry.Rules.WithKept(s.now.outputs))) == 0 {
		s.reasons = nil
	}
	m.ID, m.Outputs, m.Reasons = s.now.id, s.now.outputs, s.reasons
	m.PresentID = cmp.Or(m.PresentID, m.ID)
	if m.PresentID == s.given.id && s.idOutputChanged() {
		m.PresentID = s.upstreamID(m.Outputs)
	}
	s.noteIDChange(m.PresentID)
	ids := s.objectIDs()
	s.operation.Edit(s.urn, func(r *operation.Record) {
		r.IDs = ids
		if !value.Identical(m.Outputs, s.given.outputs) {
			r.Step.Migration = m
		}
	})
}

// reopen copies s.migration so that a later stage can change it. The ledger may hold the original, which must not
// change.
func (s *step) reopen() {
	changed := *s.migration
	s.migration = &changed
}

func (s *step) ruleContext() rule.Context {
	if s.entry.Rules.NeedsVersion() {
		if version, known := s.schemaVersion(); known {
			return rule.Context{Current: &version}
		}
	}
	return rule.Context{}
}

// schemaVersion is the version that the provider would give the resource's state.
func (s *step) schemaVersion() (int, bool) {
	stored := migrate.State{ID: resource.ID(s.now.id), Inputs: plain(s.now.inputs), Outputs: plain(s.now.outputs)}
	return s.Upgrader.SchemaVersion(s.ctx, s.providerURN(), stored)
}

// providerWillUpgrade reports whether the state is still behind, as it is for a released binary. The
// provider then runs its upgraders inside the call.
func (s *step) providerWillUpgrade() bool {
	current, known := s.schemaVersion()
	stored, err := bridgestate.Version(s.now.outputs)
	return known && err == nil && stored < current
}

// callUpgrader calls the upgrader through [contain], which makes a panic or a hang an error. The upgrader can
// [Report] events.
func callUpgrader[T any](s *step, call func(context.Context) (T, error)) (T, error) {
	seen := *s // the call may outlive the step
	report := func(event operation.Event) {
		if quoting, is := event.(operation.Quoting); is {
			event = quoting.Redacted(seen.secrets().Redact)
		}
		seen.emit(event)
	}
	return contain(s, true, func(ctx context.Context) (T, error) {
		return call(context.WithValue(ctx, reporterKey{}, report))
	})
}

func plain(m resource.PropertyMap) resource.PropertyMap {
	if m.ContainsSecrets() {
		return value.Plain(m)
	}
	return m
}

func (s *step) addRead(keys []resource.PropertyKey) {
	s.addReason("read " + names(keys))
	s.fromRead = slices.Concat(s.fromRead, keys)
}
