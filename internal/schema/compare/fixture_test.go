package compare

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/schema/pschema"
)

const thing = "acme:index:Thing"

// path reads steps with dots between them.
func path(text string) rule.Path {
	var steps rule.Path
	for name := range strings.SplitSeq(text, ".") {
		steps = append(steps, name)
	}
	return steps
}

// typeSpec reads `[]T`, `map/T`, a named type with a capital, or a scalar.
func typeSpec(text string) schema.TypeSpec {
	if item, ok := strings.CutPrefix(text, "[]"); ok {
		inner := typeSpec(item)
		return schema.TypeSpec{Type: "array", Items: &inner}
	}
	if item, ok := strings.CutPrefix(text, "map/"); ok {
		inner := typeSpec(item)
		return schema.TypeSpec{Type: "object", AdditionalProperties: &inner}
	}
	if text[0] <= 'Z' {
		return schema.TypeSpec{Ref: "#/types/" + text}
	}
	return schema.TypeSpec{Type: text}
}

// objectSpec reads properties such as `name:string,required,default=x`.
func objectSpec(words []string) schema.ObjectTypeSpec {
	spec := schema.ObjectTypeSpec{Type: "object", Properties: map[string]schema.PropertySpec{}}
	for _, word := range words {
		name, rest, _ := strings.Cut(word, ":")
		parts := strings.Split(rest, ",")
		property := schema.PropertySpec{TypeSpec: typeSpec(parts[0])}
		for _, part := range parts[1:] {
			switch option, text, _ := strings.Cut(part, "="); option {
			case "required":
				spec.Required = append(spec.Required, name)
			case "secret":
				property.Secret = true
			case "replaces":
				property.WillReplaceOnChanges = true
			case "default":
				property.Default = text
			case "deprecated":
				property.DeprecationMessage = text
			case "described":
				property.Description = text
			}
		}
		spec.Properties[name] = property
	}
	return spec
}

// withInputs reads the inputs of [thing], and then types: `a:T; T b:E; enum E Name=value`.
func withInputs(text string) *schema.PackageSpec {
	sections := strings.Split(text, ";")
	inputs := objectSpec(strings.Fields(sections[0]))
	spec := &schema.PackageSpec{
		Resources: map[string]schema.ResourceSpec{
			thing: {InputProperties: inputs.Properties, RequiredInputs: inputs.Required},
		},
		Types: map[string]schema.ComplexTypeSpec{},
	}
	for _, section := range sections[1:] {
		words := strings.Fields(section)
		if words[0] != "enum" {
			spec.Types[words[0]] = schema.ComplexTypeSpec{ObjectTypeSpec: objectSpec(words[1:])}
			continue
		}
		enum := schema.ComplexTypeSpec{ObjectTypeSpec: schema.ObjectTypeSpec{Type: "string"}}
		for _, word := range words[2:] {
			name, value, _ := strings.Cut(word, "=")
			enum.Enum = append(enum.Enum, schema.EnumValueSpec{Name: name, Value: value})
		}
		spec.Types[words[1]] = enum
	}
	return spec
}

func parsed(t *testing.T, text string) *schema.PackageSpec {
	t.Helper()
	spec, err := pschema.Parse([]byte(text))
	require.NoError(t, err)
	return spec
}
