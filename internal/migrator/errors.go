package migrator

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
)

// An Error is why a resource cannot be migrated. It holds no secret.
type Error struct {
	URN          resource.URN
	Problem, Fix string
	// CauseUnknown means that the fix is only a likely one.
	CauseUnknown bool
	// Cancelled means that the operation was stopped.
	Cancelled bool
}

func (e *Error) Error() string {
	const format = "cannot migrate %s: %s.\nIts state is unchanged. %s"
	return strings.TrimSpace(fmt.Sprintf(format, operation.Describe(e.URN), e.Problem, e.Fix))
}

// brief leaves out the resource, for a report that names it anyway.
func brief(err error) error {
	if ours := (*Error)(nil); errors.As(err, &ours) {
		return errors.New(strings.TrimSpace(ours.Problem + ". " + ours.Fix))
	}
	return err
}

// A Fixable is an error of code that others wrote, with what to do about it. Unlike the fix of a [rule.Error], this
// one may quote state.
type Fixable struct {
	Err error
	Fix string
}

// Error trims neither part. Either may end with a secret, which is redacted only if it is whole.
func (e *Fixable) Error() string {
	problem := e.Err.Error()
	switch {
	case e.Fix == "":
		return problem
	case strings.HasSuffix(problem, ".") || strings.HasSuffix(problem, "\n"):
		return problem + " " + e.Fix
	}
	return problem + ". " + e.Fix
}

func (e *Fixable) Unwrap() error { return e.Err }

// Fail makes the [Error] for a cause; nil for nil. Code that others wrote may quote state in its errors, so secrets
// are redacted.
func (m Migration) Fail(cause error) error {
	if cause == nil {
		return nil
	}
	hidden := m.secrets()
	failed := &Error{URN: m.Given.URN, Problem: cause.Error(), Cancelled: errors.Is(cause, context.Canceled)}
	if fixable := (*Fixable)(nil); errors.As(cause, &fixable) {
		failed.Problem = strings.Replace(failed.Problem, fixable.Error(), fixable.Err.Error(), 1)
		failed.Fix = hidden.Redact(fixable.Fix)
	} else if known := (*rule.Error)(nil); errors.As(cause, &known) {
		failed.Problem = known.Problem
		failed.Fix = known.Fix
		failed.CauseUnknown = known.CauseUnknown
	}
	failed.Problem = strings.TrimRight(hidden.Redact(failed.Problem), ". \n")
	return failed
}

// NamesFix reports whether the shim has found the cause of an error, and says what to do. Other errors are the
// provider's own, passed on.
func NamesFix(err error) bool {
	if ours := (*Error)(nil); errors.As(err, &ours) {
		return ours.Fix != "" && !ours.CauseUnknown
	}
	known := (*rule.Error)(nil)
	return errors.As(err, &known) && known.Fix != "" && !known.CauseUnknown
}

// SecretsInErrors is what to redact from the provider's own errors. That is nothing unless upgraders run inside the
// call, since one that fails is likely to quote the state that it could not read.
func SecretsInErrors(ctx context.Context, m Migration) secrets.Set {
	if hidden := m.secrets(); len(hidden) > 0 && m.isBehind(ctx) {
		return hidden
	}
	return nil
}
