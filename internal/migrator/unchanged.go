package migrator

import (
	"context"
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// upgradeUnchanged gets a released binary's upgraded outputs for a resource in which it has found no change. For a
// linked provider it does nothing. No Update follows a Diff that had no Check, so there the work would be wasted.
func upgradeUnchanged(ctx context.Context, m Migration) (Migration, error) {
	if !m.noted.Checked {
		return m, nil
	}
	upgrader, unchanged := m.Upgrader, m.Now
	upgraded, err := callUpgrader(ctx, m, func(ctx context.Context) (migrate.State, error) {
		return upgrader.UpgradeUnchanged(ctx, unchanged)
	})
	m.reportedID = string(upgraded.ID)

	var erases OnlyErases
	switch {
	case errors.Is(err, ErrNeedsRead):
		return upgradeByReading(ctx, m)
	case errors.As(err, &erases) && m.extras.Take == nil:
		m.erased = erases.Outputs
		return m, nil
	case erases.Outputs != nil:
		upgraded.Outputs = erases.Outputs
	case err != nil || upgraded.Outputs == nil:
		return m, err
	}

	ids := idsOf(ctx, m)
	upgraded.ID = resource.ID(m.outcome.PresentID)
	if id := ids.in(upgraded.Outputs); id != "" && id != ids.in(m.Now.Outputs) {
		upgraded.ID = resource.ID(id)
	}
	if m, err = takeUpgraded(ctx, m, m.Given.Outputs, upgraded); err != nil {
		return m, err
	}
	if !m.isStale() { // a linked provider has its own reason, such as a new label
		m = m.because(operation.ByLinkedShim{})
		m.outcome.Invisible = true
	}
	return settle(ctx, m), nil
}

// upgradeByReading is the fallback for a binary whose previews are of no use.
func upgradeByReading(ctx context.Context, m Migration) (Migration, error) {
	read, err := readCloud(ctx, m, "because "+ErrNeedsRead.Error())
	if err != nil {
		return m, err
	}
	stored := m.Now.Outputs
	absent := absentPaths(stored, read.Outputs)
	misfits := misfitPaths(nil, resource.NewProperty(stored), resource.NewProperty(read.Outputs))
	outputs := rule.Graft(stored, read.Outputs, append(misfits, absent...)).Copy()
	if differing := value.VisiblyChangedKeys(outputs, read.Outputs); len(differing) == 0 {
		// The upgraders have nothing more to do, so the state gets their version. Its delta is for the old one.
		delete(outputs, bridgestate.DeltaKey)
		if meta, labelled := read.Outputs[bridgestate.MetaKey]; labelled {
			outputs[bridgestate.MetaKey] = meta
		}
	} else {
		// The state stays as the upgraders expect it, and only gains outputs for the program.
		outputs = rule.GraftAside(stored, read.Outputs, absent)
		m.Emit(ctx, operation.Warning("the read also differs in %s. That may be the upgrade or drift, so it is not "+
			"taken; `pulumi refresh --run-program` would take it", operation.Names(differing)))
	}

	taken := value.ChangedKeys(stored, outputs)
	if len(taken) == 0 {
		return m, nil
	}
	completed := m
	completed.Now.Outputs = outputs
	if diff, err := compare(ctx, completed); err != nil || diff.Changes {
		m.Emit(ctx, operation.Warning(
			"what the read shows for %s would cause a change, so it is not taken", operation.Names(taken)))
		return m, nil
	}
	return settle(ctx, withRead(completed, taken)), nil
}
