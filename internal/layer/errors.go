package layer

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/migrator"
)

// A providerError is an error of the provider's on its way through the migrator, where its text has nothing of gRPC's.
type providerError struct{ sent error }

func (e providerError) Error() string { return status.Convert(e.sent).Message() }

func ofProvider(err error) error {
	if err == nil {
		return nil
	}
	return providerError{err}
}

// A failure is a [migrator.Error] as a gRPC error.
type failure struct{ cause *migrator.Error }

func (f failure) Error() string { return f.GRPCStatus().Err().Error() }

func (f failure) Unwrap() error { return f.cause }

func (f failure) GRPCStatus() *status.Status {
	if f.cause.Cancelled {
		return status.New(codes.Canceled, f.cause.Error())
	}
	return status.New(codes.FailedPrecondition, f.cause.Error())
}

// forEngine gives an error of the migrator's the form that the engine is to see.
func forEngine(err error) error {
	if ours := (*migrator.Error)(nil); errors.As(err, &ours) {
		return failure{ours}
	}
	if theirs := (providerError{}); errors.As(err, &theirs) {
		return theirs.sent
	}
	return err
}

// redacted is [forEngine] for a call in which the provider has seen the outputs.
func redacted(ctx context.Context, m migrator.Migration, err error) error {
	err = forEngine(err)
	if err == nil || errors.As(err, &failure{}) {
		return err
	}
	hidden := migrator.SecretsInErrors(ctx, m)
	if len(hidden) == 0 {
		return err
	}
	edited := status.Convert(err).Proto()
	edited.Message = hidden.Redact(edited.GetMessage())
	return status.FromProto(edited).Err()
}
