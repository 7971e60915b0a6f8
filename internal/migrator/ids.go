package migrator

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// ids answers what has become of a resource's ID.
//
// A bridged resource has its ID twice: where the engine keeps it, and in an output. The provider goes by the
// output. The engine's changes only in a refresh, so the two differ after a migration, and also after an ordinary
// Update that changed the ID. Only a migration is a reason for a dependent to follow the new ID.
type ids struct {
	given, now Resource
	// upgraded is what the upgrader says that a Read would return. learnt is what a read, or a linked provider, has said.
	upgraded, learnt string
	// hasRuleOrHook means that something else than an upgrader could change an ID of this type.
	hasRuleOrHook func() bool
	schemaVersion func() (version int, isBridged bool)
}

func idsOf(ctx context.Context, m Migration) ids {
	return ids{
		given: m.Given, now: m.Now, upgraded: m.outcome.PresentID, learnt: cmp.Or(m.readID, m.reportedID),
		hasRuleOrHook: func() bool { return m.entry.Rules.MayChangeID() || m.Upgrader.HasHooks(m.entry.Type) },
		schemaVersion: func() (int, bool) { return m.SchemaVersion(ctx) },
	}
}

// ObjectIDs lists the IDs under which a provider knows the object, now and before this migration.
func ObjectIDs(ctx context.Context, m Migration) []string { return idsOf(ctx, m).ofObject() }

func typeOf(urn resource.URN) tokens.Type {
	if !urn.IsValid() {
		return ""
	}
	return urn.Type()
}

// holder is the output that holds upstream's ID, in the stored outputs or in what has become of them. One that is
// known only by its name counts where the stored one has the engine's ID, and was no attribute beside that.
func (d ids) holder(outputs resource.PropertyMap) resource.PropertyKey {
	holder := bridgestate.IDHolder(typeOf(d.now.URN), outputs)
	if holder == bridgestate.IDKey || holder == "" || outputs.HasValue(bridgestate.DeltaKey) {
		return holder
	}
	stored, storedType := d.given.Outputs, typeOf(d.given.URN)
	wasBeside := holder != bridgestate.IDHolder(storedType, stored) && stored.HasValue(holder)
	if wasBeside || bridgestate.IDOf(storedType, stored) != d.given.ID {
		return ""
	}
	if _, isBridged := d.schemaVersion(); !isBridged {
		return ""
	}
	return holder
}

// in is upstream's ID. It is empty if the outputs hold none, or a placeholder.
func (d ids) in(outputs resource.PropertyMap) string {
	v, _ := value.Unwrap(outputs[d.holder(outputs)])
	if id, _ := v.V.(string); !bridgestate.IsPlaceholder(id) {
		return id
	}
	return ""
}

// put gives upstream the ID that a rule or a read has given the resource.
func (d ids) put(outputs resource.PropertyMap, id string) resource.PropertyMap {
	if id == d.given.ID || d.in(outputs) != d.given.ID {
		return outputs
	}
	holder := d.holder(outputs)
	if holder == "" {
		return outputs
	}
	return rule.Edit(outputs, []rule.Assignment{{Path: rule.Path{string(holder)}, Value: resource.NewProperty(id)}})
}

func (d ids) outputChanged() bool {
	if value.Identical(d.now.Outputs, d.given.Outputs) {
		return false
	}
	now := d.in(d.now.Outputs)
	return now != "" && now != d.in(d.given.Outputs)
}

// present is the ID that a Read would return.
func (d ids) present() string {
	id := cmp.Or(d.upgraded, d.now.ID)
	if id == d.given.ID && d.outputChanged() {
		return d.in(d.now.Outputs)
	}
	return id
}

// former is the ID that the provider used before the stages changed it; empty if they have not.
func (d ids) former() string {
	switch {
	case d.outputChanged():
		return cmp.Or(d.in(d.given.Outputs), d.given.ID)
	case d.now.ID != d.given.ID && d.now.ID != d.in(d.given.Outputs):
		return d.given.ID
	}
	return ""
}

func (d ids) ofObject() []string {
	if former := d.former(); former != "" {
		return []string{d.upgraded, former}
	}
	return []string{d.upgraded}
}

// toStore is the present ID if migrating has changed it, now or in an earlier operation.
func (d ids) toStore() string {
	switch {
	case d.learnt != "":
		return d.learnt
	case d.former() != "":
		return d.upgraded
	// An ordinary update can change an ID too. An upgrader builds the new one around the old.
	case d.upgraded != d.given.ID && strings.Contains(d.upgraded, d.given.ID) && d.mayMigrate():
		return d.upgraded
	}
	return d.given.ID
}

// mayMigrate reports whether anything could have migrated an ID of this type in an earlier operation.
func (d ids) mayMigrate() bool {
	if d.hasRuleOrHook() {
		return true
	}
	version, _ := d.schemaVersion()
	return version > 0
}

// changes is what dependents are to know.
func (d ids) changes() (all []operation.IDChange) {
	former := d.former()
	if former != "" {
		all = append(all, d.migrated(former, d.upgraded))
	}
	if d.given.ID != d.upgraded && d.given.ID != former && d.mayMigrate() {
		all = append(all, d.changed(d.given.ID, d.upgraded))
	}
	return all
}

// changed is a change that may come from an ordinary update.
func (d ids) changed(old, present string) operation.IDChange {
	return operation.IDChange{URN: d.given.URN, Old: old, New: present, StillIn: d.stillIn(old)}
}

func (d ids) migrated(old, present string) operation.IDChange {
	change := d.changed(old, present)
	change.Migrated = true
	return change
}

// stillIn is an output that keeps an old ID. Where several do, it prefers one that is named like an ID.
func (d ids) stillIn(old string) resource.PropertyKey {
	outputs := d.now.Outputs
	holder := d.holder(outputs)
	keys := slices.DeleteFunc(outputs.StableKeys(), func(key resource.PropertyKey) bool {
		return key == holder || !value.Equal(outputs[key], resource.NewProperty(old))
	})
	if len(keys) == 0 {
		return ""
	}
	named := slices.IndexFunc(keys, func(key resource.PropertyKey) bool {
		name := "_" + bridgestate.Snake(string(key))
		return strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_identifier")
	})
	return keys[max(named, 0)]
}

// firstRealID is the first that is no placeholder, or else the last.
func firstRealID(candidates ...string) (id string) {
	for _, id = range candidates {
		if !bridgestate.IsPlaceholder(id) {
			break
		}
	}
	return id
}

// idNotice is nil unless this migration changes the ID.
func idNotice(ctx context.Context, m Migration) *operation.IDChanged {
	if m.outcome.PresentID == m.Given.ID || idsOf(ctx, m).former() == "" {
		return nil
	}
	hidden := m.secrets()
	return &operation.IDChanged{Old: hidden.Redact(m.Given.ID), New: hidden.Redact(m.outcome.PresentID)}
}

func refuseSecretID(ctx context.Context, m Migration, id string) error {
	if !m.secrets().NewInID(m.Given.ID+" "+idsOf(ctx, m).in(m.Given.Outputs), id) {
		return nil
	}
	return &rule.Error{
		Problem: "its new ID would hold a secret, and Pulumi stores every ID in plain text",
		Fix: "If that value need not be secret, unmark it with the previous provider version. " +
			"Otherwise replace the resource.",
	}
}
