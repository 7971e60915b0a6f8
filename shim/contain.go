package shim

import (
	"context"
	"fmt"
)

// contain runs code that others wrote, and turns a panic into an error. If it may also hang, it runs
// on its own goroutine, which is left behind when time is up or the run is cancelled.
func contain[T any](c *call, mayHang bool, work func(context.Context) (T, error)) (T, error) {
	recovering := func(ctx context.Context) (result T, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("a rule or an upgrader panicked: %v", cause)
			}
		}()
		return work(ctx)
	}
	if !mayHang {
		return recovering(c.ctx)
	}
	ctx, stop := context.WithTimeout(c.ctx, c.Timeout)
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
	case <-c.cancellation():
	case <-ctx.Done():
		if c.ctx.Err() == nil {
			return nothing, fmt.Errorf("a rule or an upgrader did not finish within %v", c.Timeout)
		}
	}
	return nothing, fmt.Errorf("the run was stopped: %w", context.Canceled)
}
