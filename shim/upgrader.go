package shim

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
)

// Logf shows a message on the resource that an [Upgrader] is upgrading, with that resource's secrets redacted.
// ctx must come from the one that Upgrade was given; with any other, Logf does nothing.
func Logf(ctx context.Context, level diag.Severity, format string, args ...any) {
	migrator.Report(ctx, operation.Notice{Level: level, Text: fmt.Sprintf(format, args...)})
}

// ErrorWithFix adds to err a sentence that says what the user can do, for an [Upgrader] to return. The shim shows
// it after the problem, and redacts the resource's secrets in both. The result wraps err, and is nil if err is.
func ErrorWithFix(err error, fix string) error {
	if err == nil {
		return nil
	}
	return &migrator.Fixable{Err: err, Fix: fix}
}
