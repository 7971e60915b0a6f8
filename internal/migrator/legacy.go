package migrator

import (
	"context"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
)

// RefuseSkippedDiff is for a resource whose checked inputs equal the stored ones. With PULUMI_ENABLE_LEGACY_DIFF the
// engine makes no Diff then, and only a Diff can start a migration. So this fails if the state is stale.
func RefuseSkippedDiff(ctx context.Context, m Migration) error {
	if len(m.Given.Inputs)+len(m.Given.Outputs) == 0 {
		return nil
	}
	const problem = "PULUMI_ENABLE_LEGACY_DIFF keeps the engine from asking about a resource whose inputs are the same"
	stale, known := wouldBeStale(ctx, m)
	switch {
	case stale || !known && len(m.entry.Rules) > 0:
		return m.Fail(&rule.Error{Problem: problem, Fix: "Unset that variable for one `pulumi up`."})
	case !known:
		m.Emit(ctx, operation.Warning("%s, so stale state would not be migrated; unset it after an upgrade", problem))
	}
	return nil
}

// wouldBeStale makes the Diff that the engine skips. That takes the outputs, which only newer engines
// send to Check, and for an upgrader the ID in them.
func wouldBeStale(ctx context.Context, m Migration) (stale, known bool) {
	skipped := m.Given
	skipped.ID = bridgestate.IDOf(skipped.URN.Type(), skipped.Outputs)
	skipped.News = skipped.Inputs
	if skipped.ID == "" {
		return changesStoredOutputs(m), skipped.Outputs != nil
	}
	prepared, err := Prepare(ctx, m.Begin(skipped, m.provider))
	if err != nil {
		return true, true
	}
	decision, err := Decide(ctx, prepared)
	return err != nil || decision.IsStateOnly || len(prepared.outcome.Reasons) > 0, true
}
