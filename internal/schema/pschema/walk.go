// Package pschema relates rules to a provider's Pulumi schema: it checks them against it, and adds
// the names that they keep.
package pschema

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

const typeRefPrefix = "#/types/"

type properties = map[string]schema.PropertySpec

// Parse decodes a schema.
func Parse(data []byte) (*schema.PackageSpec, error) {
	var spec schema.PackageSpec
	if err := json.Unmarshal(data, &spec); err != nil {
		return nil, fmt.Errorf("reading the provider's schema: %w", err)
	}
	return &spec, nil
}

// Referenced returns the type in this package that t refers to, if any.
func Referenced(spec *schema.PackageSpec, t schema.TypeSpec) (token string, found schema.ComplexTypeSpec, ok bool) {
	token, local := strings.CutPrefix(t.Ref, typeRefPrefix)
	if unescaped, err := url.PathUnescape(token); err == nil {
		token = unescaped
	}
	found, ok = spec.Types[token]
	return token, found, ok && local
}

// TypeOf names t as rule files do; it is empty for a union, or for any value.
func TypeOf(spec *schema.PackageSpec, t schema.TypeSpec) string {
	name := t.Type
	if _, referenced, ok := Referenced(spec, t); ok {
		name = referenced.Type
	} else if t.Ref != "" || len(t.OneOf) > 0 {
		return ""
	}
	return map[string]string{
		"string": "string", "integer": "number", "number": "number", "boolean": "bool",
		"array": "list", "object": "object",
	}[name]
}

// resolve returns the property at path. Inside a value of any type, every path exists.
func resolve(spec *schema.PackageSpec, props properties, path rule.Path) (schema.PropertySpec, error) {
	var current schema.PropertySpec
	for i, step := range path {
		key, isKey := step.(string)
		if i > 0 {
			_, object, _ := Referenced(spec, current.TypeSpec)
			props = object.Properties
		}
		switch kind := TypeOf(spec, current.TypeSpec); {
		case i > 0 && kind == "":
			return schema.PropertySpec{}, nil
		case kind == "list" && current.Items != nil && (!isKey || key == rule.Wildcard):
			current = schema.PropertySpec{TypeSpec: *current.Items}
		case kind == "list":
			return current, fmt.Errorf("%[1]s is a list; write %[1]s[*].%[2]s", value.PathString(path[:i]), key)
		case i > 0 && kind != "object", !isKey:
			return current, fmt.Errorf("%s has the type %s; correct the path", value.PathString(path[:i]), kind)
		case i > 0 && current.AdditionalProperties != nil:
			current = schema.PropertySpec{TypeSpec: *current.AdditionalProperties}
		case key == rule.Wildcard || i > 0 && current.Ref == "":
			return schema.PropertySpec{}, nil
		default:
			var found bool
			if current, found = props[key]; !found {
				return current, fmt.Errorf("it has no %s%s", value.PathString(path[:i+1]), suggest(key, props))
			}
		}
	}
	return current, nil
}
