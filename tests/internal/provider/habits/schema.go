package habits

import (
	"encoding/json"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// Schema returns the release's Pulumi schema, which is the same for every kind.
func (p Plugin) Schema() ([]byte, error) {
	types := map[adapter.Kind]schema.TypeSpec{
		adapter.Text:    {Type: "string"},
		adapter.Decimal: {Type: "number"},
		adapter.Set:     {Type: "array", Items: &schema.TypeSpec{Type: "string"}},
	}
	resources := map[string]schema.ResourceSpec{}
	for _, b := range p.backends() {
		inputs, outputs := map[string]schema.PropertySpec{}, map[string]schema.PropertySpec{}
		for name, a := range b.attributes() {
			outputs[name] = schema.PropertySpec{TypeSpec: types[a.Kind], Secret: a.Sensitive}
			if isInput(a) {
				inputs[name] = outputs[name]
			}
		}
		resources[string(b.Token())] = schema.ResourceSpec{
			InputProperties: inputs, ObjectTypeSpec: schema.ObjectTypeSpec{Properties: outputs},
		}
	}
	return json.Marshal(schema.PackageSpec{Name: Name, Version: string(p.Release), Resources: resources})
}
