package layer

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

// A codec decodes and encodes the properties of one call. What no stage has changed goes on as it came.
type codec struct{ decoded []decoded }

type decoded struct {
	properties resource.PropertyMap
	message    *structpb.Struct
}

func (c *codec) decode(message *structpb.Struct) (resource.PropertyMap, error) {
	properties, err := rpc.Decode(message)
	if properties != nil {
		c.decoded = append(c.decoded, decoded{properties, message})
	}
	return properties, err
}

func (c *codec) decodeRequest(req request) (migrator.Resource, error) {
	inputs, inputsErr := c.decode(req.inputs)
	outputs, outputsErr := c.decode(req.outputs)
	news, newsErr := c.decode(req.news)
	return migrator.Resource{
		URN: resource.URN(req.urn), ID: req.id,
		Inputs: inputs, Outputs: outputs, News: news, IgnoreChanges: req.ignoreChanges,
	}, cmp.Or(inputsErr, outputsErr, newsErr)
}

func (c *codec) indexOf(properties resource.PropertyMap) int {
	return slices.IndexFunc(c.decoded, func(d decoded) bool { return value.Identical(d.properties, properties) })
}

// isAsSent reports whether properties are as they came.
func (c *codec) isAsSent(properties resource.PropertyMap) bool { return c.indexOf(properties) >= 0 }

// encode fills the fields of a copied request.
func (c *codec) encode(fields rpc.Fields) error {
	for field, properties := range fields {
		if i := c.indexOf(properties); i >= 0 {
			*field = c.decoded[i].message
			delete(fields, field)
		}
	}
	return fields.Encode()
}

// retype gives a copied request the type that the provider knows, if that is not the engine's.
func retype(urn, token *string, known resource.URN) {
	if *urn != string(known) {
		*urn = string(known)
		*token = string(known.Type())
	}
}
