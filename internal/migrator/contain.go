package migrator

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/migrate"
)

// contain runs code that others wrote, and turns a panic into an error. If it may also hang, it runs
// on its own goroutine, which is left behind when time is up or the operation is cancelled.
func contain[T any](ctx context.Context, s *subject, mayHang bool, work func(context.Context) (T, error)) (T, error) {
	recovering := func(ctx context.Context) (result T, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("a rule or an upgrader panicked: %v", cause)
			}
		}()
		return work(ctx)
	}
	if !mayHang {
		return recovering(ctx)
	}

	limited, stop := context.WithTimeout(ctx, s.Timeout)
	defer stop()
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := recovering(limited)
		done <- outcome{result, err}
	}()

	var nothing T
	select {
	case o := <-done:
		return o.result, o.err
	case <-s.process.Cancelled():
	case <-limited.Done():
		if ctx.Err() == nil {
			return nothing, fmt.Errorf("a rule or an upgrader did not finish within %v", s.Timeout)
		}
	}
	return nothing, fmt.Errorf("the run was stopped: %w", context.Canceled)
}

// apply runs rules on one side of a resource.
func (s *subject) apply(
	ctx context.Context, rules rule.Chain, side rule.Side, properties resource.PropertyMap, ruleCtx rule.Context,
) (rule.Result, error) {
	return contain(ctx, s, rules.HasFunc(), func(context.Context) (rule.Result, error) {
		return rules.Apply(side, properties, ruleCtx)
	})
}

// callUpgrader calls the upgrader through [contain]. The upgrader can [Report] events.
func callUpgrader(
	ctx context.Context, m Migration, call func(context.Context) (migrate.State, error),
) (migrate.State, error) {
	report := func(event operation.Event) {
		if quoting, is := event.(operation.Quoting); is {
			event = quoting.Redacted(m.secrets().Redact)
		}
		m.Emit(ctx, event)
	}
	return contain(ctx, m.subject, true, func(ctx context.Context) (migrate.State, error) {
		return call(context.WithValue(ctx, reporterKey{}, report))
	})
}
