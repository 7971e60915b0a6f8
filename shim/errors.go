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

// quoting is an error that may quote a state that its receiver does not have, such as what the rules made.
type quoting struct {
	error
	state resource.PropertyMap
}

func (q quoting) Unwrap() error { return q.error }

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
	if q := (quoting{}); errors.As(err, &q) {
		state = append(state, q.state)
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
