package shim

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/wire"
)

// create has nothing to migrate. It takes kept names out of the inputs, and puts them in the outputs.
func (c *call) create(req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	c.memory.forget(c.urn)
	if !c.entry.Rules.Keeps() {
		return c.next.create(req)
	}
	program, err := c.translate(req.GetProperties(), migratedInputs{rules: c.entry.Rules})
	if err != nil {
		return nil, err
	}
	req = wire.Copy(req)
	if err := encodeInto(fields{&req.Properties: program.Inputs}); err != nil {
		return nil, c.fail(err, program.Inputs)
	}
	resp, err := c.next.create(req)
	return editState(resp, err, func(outputs, _ **structpb.Struct) { *outputs = edited(*outputs, c.entry.Rules.WithKept) })
}
