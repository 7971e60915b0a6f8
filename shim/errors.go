package shim

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// fail is the error for a resource that cannot be migrated. Errors from upstream code may quote
// state, so the secrets of the given maps are redacted.
func (c *call) fail(err error, state ...resource.PropertyMap) error {
	if err == nil {
		return nil
	}
	problem, fix := err.Error(), ""
	if known := (*rule.Error)(nil); errors.As(err, &known) {
		problem, fix = known.Problem, known.Fix
	}
	message := fmt.Sprintf("cannot migrate %s: %s.\nIts state is unchanged. %s",
		describe(c.urn), strings.TrimRight(value.SecretsOf(state...).Redact(problem), ". \n"), fix)
	code := codes.FailedPrecondition
	if errors.Is(err, context.Canceled) {
		code = codes.Canceled
	}
	return status.Error(code, strings.TrimSpace(message))
}

// describe names a resource as in `certificate "web"`.
func describe(urn resource.URN) string {
	if !urn.IsValid() {
		return "the provider's config"
	}
	kind := string(urn.Type())
	if kind = kind[strings.LastIndex(kind, ":")+1:]; strings.HasPrefix(string(urn.Type()), "pulumi:providers:") {
		kind = "provider"
	}
	initial := min(1, len(kind))
	return fmt.Sprintf("%s%s %q", strings.ToLower(kind[:initial]), kind[initial:], urn.Name())
}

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
