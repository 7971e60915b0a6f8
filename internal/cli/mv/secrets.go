package mv

import (
	"bytes"
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/stack/export"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// withReferencesInView applies the moves to the stack's decrypted state, so that a resource reference inside a secret
// follows too. It returns nil if no secret has one.
func withReferencesInView(ctx context.Context, stack pulumicli.Stack, original []byte, set moves.Set) (*export.Export, error) {
	text, err := stack.ExportDecrypted(ctx)
	mark := []byte(resource.ResourceReferenceSig)
	if err != nil || bytes.Count(text, mark) <= bytes.Count(original, mark) {
		return nil, err
	}
	state, err := export.Parse("the stack's export", text)
	if err != nil {
		return nil, err
	}
	plan, err := moves.NewPlan(state, set)
	if err == nil {
		_, err = plan.Apply()
	}
	return state, err
}
