package migration

import (
	"cmp"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/value"
)

// A bridged resource has its ID twice: where the engine keeps it, and in the output `id`. The provider goes by the
// output. The engine's changes only in a refresh, so the two differ after a migration, and also after an ordinary
// Update that changed the ID. Only a migration is a reason for a dependent to follow the new ID.

func (s *step) idOutputChanged() bool {
	now := bridgestate.IDIn(s.now.outputs)
	return now != "" && now != bridgestate.IDIn(s.given.outputs)
}

// migratedFrom is the ID that the provider used before the stages changed it; empty if they have not.
func (s *step) migratedFrom() string {
	switch stored := bridgestate.IDIn(s.given.outputs); {
	case s.idOutputChanged():
		return cmp.Or(stored, s.given.id)
	case s.now.id != s.given.id && s.now.id != stored:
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
	change := operation.IDChange{URN: s.urn, Old: old, New: present, Migrated: migrated}
	for _, key := range s.now.outputs.StableKeys() {
		if key != bridgestate.IDKey && value.Equal(s.now.outputs[key], resource.NewProperty(old)) {
			change.StillIn = key
			break
		}
	}
	return change
}

// idNotice is nil unless this migration changes the ID.
func (s *step) idNotice() *operation.IDChanged {
	if s.migratedFrom() == "" || s.migration.PresentID == s.given.id {
		return nil
	}
	hidden := s.secrets()
	return &operation.IDChanged{Old: hidden.Redact(s.given.id), New: hidden.Redact(s.migration.PresentID)}
}
