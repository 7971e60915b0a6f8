package migration

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
)

const stateUnchanged = "Its state is unchanged."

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

// fail makes the error for a resource that cannot be migrated; nil for nil. Code that others wrote may
// quote state in its errors, so secrets are redacted.
func (s *step) fail(err error) error {
	if err == nil {
		return nil
	}
	problem, fix, causeUnknown := err.Error(), "", false
	if fixable := (*Fixable)(nil); errors.As(err, &fixable) {
		problem = strings.Replace(problem, fixable.Error(), fixable.Err.Error(), 1)
		fix = s.secrets().Redact(fixable.Fix)
	} else if known := (*rule.Error)(nil); errors.As(err, &known) {
		problem, fix, causeUnknown = known.Problem, known.Fix, known.CauseUnknown
	}
	problem = strings.TrimRight(s.secrets().Redact(problem), ". \n")
	message := fmt.Sprintf("cannot migrate %s: %s.\n%s %s", operation.Describe(s.urn), problem, stateUnchanged, fix)
	code := codes.FailedPrecondition
	if errors.Is(err, context.Canceled) {
		code = codes.Canceled
	}
	return &failure{status.New(code, strings.TrimSpace(message)), fix != "" && !causeUnknown}
}

// A failure is a gRPC error that the shim made.
type failure struct {
	status   *status.Status
	namesFix bool
}

func (f *failure) Error() string { return f.status.Err().Error() }

func (f *failure) GRPCStatus() *status.Status { return f.status }

// NamesFix reports whether the shim has found the cause of an error, and says what to do. Other errors are the
// provider's own, passed on.
func NamesFix(err error) bool {
	if failed := (*failure)(nil); errors.As(err, &failed) {
		return failed.namesFix
	}
	known := (*rule.Error)(nil)
	return errors.As(err, &known) && known.Fix != "" && !known.CauseUnknown
}

// redacted returns an error of the provider, without secrets if upgraders ran inside the call. A failed
// upgrader is likely to quote the state that it could not read.
func (s *step) redacted(err error) error {
	if err == nil || len(s.secrets()) == 0 || !s.providerWillUpgrade() {
		return err
	}
	hidden := status.Convert(err).Proto()
	hidden.Message = s.secrets().Redact(hidden.GetMessage())
	return status.FromProto(hidden).Err()
}

// secrets is all that is secret about the resource, before and after the stages so far.
func (s *step) secrets() secrets.Set {
	return secrets.Of(s.given.inputs, s.given.outputs, s.given.news, s.now.inputs, s.now.outputs, s.now.news)
}

// names lists keys for a message.
func names(keys []resource.PropertyKey) string {
	const most = 6
	shown := make([]string, 0, most+1)
	for _, key := range keys[:min(len(keys), most)] {
		shown = append(shown, string(key))
	}
	if len(keys) > most {
		shown = append(shown, fmt.Sprintf("%d more", len(keys)-most))
	}
	return strings.Join(shown, ", ")
}
