package migrator

import (
	"context"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/value"
)

// The engine's own Read and Update go past the migrator. Later calls must still learn what those have shown.

// NoteRead notes the ID that the engine's Read of a stored resource has given.
func NoteRead(ctx context.Context, m Migration, id string) error {
	ids := idsOf(ctx, m)
	migrated := m.outcome.Refresh != nil || !value.Identical(m.Now.Outputs, m.Given.Outputs)
	// If nothing migrates, a new ID is a real change in the cloud, and must not be hidden from dependents.
	if id != "" && id != m.outcome.PresentID && (migrated || m.isBehind(ctx)) {
		if err := refuseSecretID(ctx, m, id); err != nil {
			return m.Fail(err)
		}
		change := ids.changed(m.Given.ID, id)
		change.Migrated = m.isBehind(ctx) && m.Given.ID == m.outcome.PresentID
		m.operation.AddIDChange(change)
	}
	// The engine takes the ID now that an earlier operation may have migrated. An upgrader builds the new one around
	// the old, or leaves the old in another output.
	if id != "" && id != m.Given.ID && ids.mayMigrate() {
		if change := ids.migrated(m.Given.ID, id); change.StillIn != "" || strings.Contains(id, m.Given.ID) {
			m.operation.AddIDChange(change)
		}
	}
	if migrated {
		m.note(func(n *operation.Step) { n.MigratedByRead = m.process })
	}
	return nil
}

// NoteReadOutputs notes the outputs that the engine is to store after its Read.
func NoteReadOutputs(m Migration, outputs resource.PropertyMap) {
	if m.Upgrader.HasHooks(m.entry.Type) {
		m.note(func(n *operation.Step) {
			n.ReadBy = m.process
			n.ReadOutputs = outputs
		})
	}
}

// wasJustRead reports whether the stored outputs are the provider's own answer to a Read in this step.
func wasJustRead(m Migration) bool {
	return m.noted.ReadBy == m.process && len(value.ChangedKeys(m.noted.ReadOutputs, m.Given.Outputs)) == 0
}

// VetUpdate keeps a released binary from storing a secret in the ID. Only a preview shows that in time.
func VetUpdate(ctx context.Context, m Migration) error {
	if len(m.secrets()) == 0 || !m.isBehind(ctx) {
		return nil
	}
	outputs := m.provider.PreviewUpdate(ctx, m.Now)
	return m.Fail(refuseSecretID(ctx, m, idsOf(ctx, m).in(outputs)))
}

// NoteUpdate notes the ID in the outputs of a real Update. A released binary upgrades inside that call, though the
// Update itself may have changed the ID too.
func NoteUpdate(ctx context.Context, m Migration, outputs resource.PropertyMap) {
	ids := idsOf(ctx, m)
	if id := ids.in(outputs); id != "" && id != m.outcome.PresentID && m.isBehind(ctx) {
		m.operation.AddIDChange(ids.changed(m.Given.ID, id))
	}
}
