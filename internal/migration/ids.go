package migration

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// A bridged resource has its ID twice: where the engine keeps it, and in an output. The provider goes by the
// output. The engine's changes only in a refresh, so the two differ after a migration, and also after an ordinary
// Update that changed the ID. Only a migration is a reason for a dependent to follow the new ID.

// idHolder is the output that holds upstream's ID, in the stored outputs or in what has become of them. One that is
// known only by its name counts where the stored one has the engine's ID, and was no attribute beside that.
func (s *step) idHolder(outputs resource.PropertyMap) resource.PropertyKey {
	holder := bridgestate.IDHolder(s.entry.Type, outputs)
	if holder == bridgestate.IDKey || holder == "" || outputs.HasValue(bridgestate.DeltaKey) {
		return holder
	}
	stored := s.given.outputs
	storedHolder := bridgestate.IDHolder(s.urn.Type(), stored)
	wasBeside := holder != storedHolder && stored.HasValue(holder)
	if wasBeside || bridgestate.IDOf(s.urn.Type(), stored) != s.given.id {
		return ""
	}
	if _, isBridged := s.schemaVersion(); !isBridged {
		return ""
	}
	return holder
}

// upstreamID is empty if the outputs hold none, or a placeholder.
func (s *step) upstreamID(outputs resource.PropertyMap) string {
	v, _ := value.Unwrap(outputs[s.idHolder(outputs)])
	if id, _ := v.V.(string); !bridgestate.IsPlaceholder(id) {
		return id
	}
	return ""
}

// withID gives upstream the ID that a rule or a read has given the resource.
func (s *step) withID(outputs resource.PropertyMap, id string) resource.PropertyMap {
	holder := s.idHolder(outputs)
	if holder == "" || s.upstreamID(outputs) != s.given.id || id == s.given.id {
		return outputs
	}
	return rule.Edit(outputs, []rule.Assignment{{Path: rule.Path{string(holder)}, Value: resource.NewProperty(id)}})
}

func (s *step) idOutputChanged() bool {
	if value.Identical(s.now.outputs, s.given.outputs) {
		return false
	}
	now := s.upstreamID(s.now.outputs)
	return now != "" && now != s.upstreamID(s.given.outputs)
}

// migratedFrom is the ID that the provider used before the stages changed it; empty if they have not.
func (s *step) migratedFrom() string {
	switch {
	case s.idOutputChanged():
		return cmp.Or(s.upstreamID(s.given.outputs), s.given.id)
	case s.now.id != s.given.id && s.now.id != s.upstreamID(s.given.outputs):
		return s.given.id
	}
	return ""
}

// objectIDs lists the IDs under which a provider knows the object, now and before this migration.
func (s *step) objectIDs() []string {
	if old := s.migratedFrom(); old != "" {
		return []string{s.migration.PresentID, old}
	}
	return []string{s.migration.PresentID}
}

// noteIDChange tells dependents what the resource's ID has become.
func (s *step) noteIDChange(present string) {
	old := s.migratedFrom()
	if old != "" {
		s.operation.AddIDChange(s.idChange(old, present, true))
	}
	if s.given.id != present && s.given.id != old && s.mayMigrateIDs() {
		s.operation.AddIDChange(s.idChange(s.given.id, present, false))
	}
}

// mayMigrateIDs reports whether anything could have migrated an ID of this type in an earlier operation.
func (s *step) mayMigrateIDs() bool {
	if s.entry.Rules.MayChangeID() || s.Upgrader.HasHooks(s.entry.Type) {
		return true
	}
	version, _ := s.schemaVersion()
	return version > 0
}

func (s *step) idChange(old, present string, migrated bool) operation.IDChange {
	return operation.IDChange{URN: s.urn, Old: old, New: present, Migrated: migrated, StillIn: s.stillIn(old)}
}

// stillIn is an output that keeps an old ID. Where several do, it prefers one that is named like an ID.
func (s *step) stillIn(old string) resource.PropertyKey {
	outputs := s.now.outputs
	holder := s.idHolder(outputs)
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

// idNotice is nil unless this migration changes the ID.
func (s *step) idNotice() *operation.IDChanged {
	if s.migratedFrom() == "" || s.migration.PresentID == s.given.id {
		return nil
	}
	hidden := s.secrets()
	return &operation.IDChanged{Old: hidden.Redact(s.given.id), New: hidden.Redact(s.migration.PresentID)}
}

// realID is the first of some IDs that is no placeholder, or else the one that the engine has.
func (s *step) realID(ids ...string) string {
	for _, id := range ids {
		if !bridgestate.IsPlaceholder(id) {
			return id
		}
	}
	return s.given.id
}
