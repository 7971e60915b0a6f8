package migration

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
)

// contain runs code that others wrote, and turns a panic into an error. If it may also hang, it runs
// on its own goroutine, which is left behind when time is up or the operation is cancelled.
func contain[T any](s *step, mayHang bool, work func(context.Context) (T, error)) (T, error) {
	recovering := func(ctx context.Context) (result T, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("a rule or an upgrader panicked: %v", cause)
			}
		}()
		return work(ctx)
	}
	if !mayHang {
		return recovering(s.ctx)
	}
	ctx, stop := context.WithTimeout(s.ctx, s.Timeout)
	defer stop()
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := recovering(ctx)
		done <- outcome{result, err}
	}()
	var nothing T
	select {
	case o := <-done:
		return o.result, o.err
	case <-s.process.Cancelled():
	case <-ctx.Done():
		if s.ctx.Err() == nil {
			return nothing, fmt.Errorf("a rule or an upgrader did not finish within %v", s.Timeout)
		}
	}
	return nothing, fmt.Errorf("the run was stopped: %w", context.Canceled)
}

// apply runs rules on one side of a resource.
func (s *step) apply(
	rules rule.Chain, side rule.Side, m resource.PropertyMap, ruleCtx rule.Context,
) (rule.Result, error) {
	return contain(s, rules.HasFunc(), func(context.Context) (rule.Result, error) {
		return rules.Apply(side, m, ruleCtx)
	})
}
