// Package wide is a provider with a thousand resource types, for measuring start-up. Its schema has
// about 12 kB for each type; the azuread and auth0 schemas have more.
package wide

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	sdkv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

const types, attributes = 1000, 20

func token(i int) string { return fmt.Sprintf("wide:index/thing%d:Thing%[1]d", i) }

// Provider builds the provider, as a real one does at each start.
func Provider() info.Provider {
	upstream := &schema.Provider{ResourcesMap: map[string]*schema.Resource{}}
	p := info.Provider{Name: "wide", Version: "2.0.0", Resources: map[string]*info.Resource{}}
	for i := range types {
		fields := map[string]*schema.Schema{"some_zones": {Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}}
		for j := 1; j < attributes; j++ {
			fields[fmt.Sprint("some_field", j)] = &schema.Schema{Type: schema.TypeString, Optional: true}
		}
		name := fmt.Sprint("wide_thing", i)
		upstream.ResourcesMap[name], p.Resources[name] = &schema.Resource{Schema: fields}, &info.Resource{Tok: tokens.Type(token(i))}
	}
	p.P = sdkv2.NewProvider(upstream)
	return p
}

// Schema is the provider's Pulumi schema.
func Schema() ([]byte, error) {
	text, description := pschema.TypeSpec{Type: "string"}, strings.Repeat("Some words. ", 12)
	properties := map[string]pschema.PropertySpec{"someZones": {TypeSpec: pschema.TypeSpec{Type: "array", Items: &text}}}
	for j := 1; j < attributes; j++ {
		properties[fmt.Sprint("someField", j)] = pschema.PropertySpec{TypeSpec: text, Description: description}
	}
	spec, object := pschema.PackageSpec{Name: "wide", Resources: map[string]pschema.ResourceSpec{}}, pschema.ObjectTypeSpec{Properties: properties}
	for i := range types {
		spec.Resources[token(i)] = pschema.ResourceSpec{ObjectTypeSpec: object, InputProperties: properties, StateInputs: &object}
	}
	return json.Marshal(spec)
}

// Rules has two rules for every type.
func Rules() []byte {
	file := []byte("version: 1\nresources:\n")
	for i := range types {
		file = fmt.Appendf(file, "  %s:\n    rules:\n      - rename: {from: someZone, to: someZones}\n      - wrap: someZones\n", token(i))
	}
	return file
}
