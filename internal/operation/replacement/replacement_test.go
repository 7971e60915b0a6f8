package replacement

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
)

func TestKindsOfValue(t *testing.T) {
	m := resource.NewPropertyMapFromMap(map[string]any{
		"null": nil, "empty": "", "list": []any{1, 2}, "map": map[string]any{"a": 1},
	})
	m["secret"] = resource.MakeSecret(resource.NewProperty("hunter2"))
	for key, want := range map[string]string{
		"absent": "", "null": "null", "empty": "an empty string", "list": "a list of 2", "map": "an object",
		"secret": "a string",
	} {
		assert.Equal(t, want, kindAt(m, resource.PropertyPath{key}), key)
	}
}
