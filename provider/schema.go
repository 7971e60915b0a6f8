package provider

import (
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/provider/sdkv2"
)

// PostProcessSchema adds the names that rules keep to the schema that generates the SDKs, marked
// deprecated. Call it from ProviderInfo.SchemaPostProcessor, with the options that [Main] gets.
// It fails on a mistake in the rules, and on a type token or target path that the schema lacks.
func PostProcessSchema(spec *schema.PackageSpec, opts ...Option) error {
	return sdkv2.PostProcessSchema(spec, opts...)
}
