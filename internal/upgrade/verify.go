package upgrade

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/upgrade/planner"
)

// verify asks plain Pulumi about the stored plan: a preview must have the planned step for each resource, and a
// refresh must be able to load each provider that was written.
func (u *upgrade) verify(ctx context.Context) error {
	loaded := make(chan error)
	go func() { loaded <- u.loadProviders(ctx) }()
	return errors.Join(u.previewPlainly(ctx), <-loaded)
}

func (u *upgrade) previewPlainly(ctx context.Context) error {
	digest, err := u.stack.Preview(ctx, pulumicli.Plainly)
	if surprises := u.plan.Surprises(digest, err != nil || digest.Failed); len(surprises) > 0 {
		return surprises
	}
	if err != nil {
		return fmt.Errorf("a plain preview fails: %w", err)
	}
	if digest.Failed && digest.ReasonBut(u.plan.MayFail()) != "" {
		return fmt.Errorf("a plain preview fails:\n%s", digest.Reason())
	}
	return nil
}

func (u *upgrade) loadProviders(ctx context.Context) error {
	if len(u.plan.Loads) == 0 {
		return nil
	}
	err := u.planner.Load(ctx, u.plan.Loads)
	// Stored config may have a token that has since expired, which is none of the plan's doing.
	var refusal planner.LoadError
	hasNewerConfig := slices.ContainsFunc(u.plan.Notes, func(n plan.Note) bool { return n.Kind == plan.ConfigPending })
	if err == nil || hasNewerConfig && errors.As(err, &refusal) && refusal.InConfigure {
		return nil
	}
	return fmt.Errorf("a refresh cannot load the stored providers: %w", err)
}
