package sdkv2

import (
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/settings"
)

// PostProcessSchema adds the names that rules keep to the schema that generates the SDKs, marked
// deprecated. Call it from ProviderInfo.SchemaPostProcessor, with the options that [Main] gets.
// It fails on a mistake in the rules, and on a type token or target path that the schema lacks.
func PostProcessSchema(spec *schema.PackageSpec, opts ...Option) error {
	s := settings.Settings{Version: spec.Version}
	for _, opt := range opts {
		opt(&s)
	}
	rules, err := s.Rules()
	if err != nil {
		return err
	}
	if err := pschema.Check(spec, rules); err != nil {
		return err
	}
	pschema.AddKept(spec, rules)
	return nil
}
