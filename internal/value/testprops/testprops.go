// Package testprops writes property maps as JSON, for tests.
package testprops

import (
	"encoding/json"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Parse reads a JSON object in which {"$secret": X} is a secret and "$unknown" an unknown. Single
// quotes may stand for double ones. It panics on bad JSON.
func Parse(text string) resource.PropertyMap {
	if text == "" {
		return nil
	}
	if !strings.Contains(text, `"`) {
		text = strings.ReplaceAll(text, "'", `"`)
	}
	var tree map[string]any
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		panic(err)
	}
	var special func(any) (resource.PropertyValue, bool)
	special = func(v any) (resource.PropertyValue, bool) {
		if object, ok := v.(map[string]any); ok {
			if inner, secret := object["$secret"]; secret {
				return resource.MakeSecret(resource.NewPropertyValueRepl(inner, nil, special)), true
			}
		}
		return resource.MakeComputed(resource.NewProperty("")), v == "$unknown"
	}
	return resource.NewPropertyMapFromMapRepl(tree, nil, special)
}

// Format undoes [Parse], with sorted keys.
func Format(m resource.PropertyMap) string {
	var special func(resource.PropertyValue) (any, bool)
	special = func(v resource.PropertyValue) (any, bool) {
		switch {
		case v.IsSecret():
			return map[string]any{"$secret": v.SecretValue().Element.MapRepl(nil, special)}, true
		case v.IsArray() && len(v.ArrayValue()) == 0:
			return []any{}, true
		}
		return "$unknown", v.IsComputed()
	}
	text, err := json.Marshal(m.MapRepl(nil, special))
	if err != nil {
		panic(err)
	}
	return string(text)
}
