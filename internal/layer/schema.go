package layer

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/schema/pschema"
)

// GetSchema serves kept names too, for programs that are checked against the provider's own schema.
func (l *Layer) GetSchema(ctx context.Context, req *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	resp, err := l.next().GetSchema(ctx, req)
	rules := l.process.Rules.Load()
	if err != nil || resp.GetSchema() == "" || !rules.Keeps() {
		return resp, err
	}
	text, err := pschema.WithKept([]byte(resp.GetSchema()), rules)
	if err != nil {
		return nil, err
	}
	resp = rpc.Copy(resp)
	resp.Schema = string(text)
	return resp, nil
}
