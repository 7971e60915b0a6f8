package shim

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/pschema"
	"github.com/stateshim/stateshim/internal/wire"
)

// getSchema serves kept names too, for programs that are checked against the provider's own schema.
func (c *call) getSchema(req *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error) {
	resp, err := send(c.next, c.next.method, req, c.next.server.GetSchema)
	if err != nil || resp.GetSchema() == "" || !c.catalog.Keeps() {
		return resp, err
	}
	text, err := pschema.WithKept([]byte(resp.GetSchema()), c.catalog)
	if err != nil {
		return nil, err
	}
	resp = wire.Copy(resp)
	resp.Schema = string(text)
	return resp, nil
}
