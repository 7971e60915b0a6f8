package pschema

import (
	"maps"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// Provider returns a schema's provider resource, or an empty one. The field is a value in older SDKs, and in
// newer ones a pointer that may be nil.
func Provider(spec *schema.PackageSpec) *schema.ResourceSpec {
	switch field := any(&spec.Provider).(type) {
	case *schema.ResourceSpec:
		return field
	case **schema.ResourceSpec:
		if *field != nil {
			return *field
		}
	}
	return &schema.ResourceSpec{}
}

// Config returns the properties of the provider's config, which a schema declares in two places.
func Config(spec *schema.PackageSpec) map[string]schema.PropertySpec {
	config := properties{}
	maps.Copy(config, spec.Config.Variables)
	maps.Copy(config, Provider(spec).InputProperties)
	return config
}
