package rpc

import (
	"context"

	"google.golang.org/grpc/metadata"
)

const sideQuestionHeader = "stateshim-side-question"

// AsSideQuestion marks a call that the shim makes on its own, and whose failure is an answer like any other. A linked
// provider hands the mark on with each line that it logs.
func AsSideQuestion(ctx context.Context) context.Context {
	return metadata.AppendToOutgoingContext(ctx, sideQuestionHeader, "true")
}

// IsFromSideQuestion reports whether an incoming call has that mark.
func IsFromSideQuestion(ctx context.Context) bool {
	return len(metadata.ValueFromIncomingContext(ctx, sideQuestionHeader)) > 0
}
