package oracle

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
)

var (
	texts   = []string{"", "plain", "007", "true", "1e3", `a "b" \ <c>`, "größe ☃", "two\nlines", `{"json":1}`}
	mapKeys = []string{"camelCase", "snake_case", "a.b", "a/b:c", "with space", "0", "*", "id", "ü", `q["x"]`}
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// generateObject returns Pulumi inputs in which any attribute may be absent or empty.
func generateObject(random *rand.Rand, fields attributes) map[string]any {
	object := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if random.IntN(4) > 0 {
			object[tfbridge.TerraformToPulumiNameV2(name, nil, nil)] = generate(random, fields[name])
		}
	}
	return object
}

func generate(random *rand.Rand, s *schema.Schema) any {
	element := func() any {
		if block, ok := s.Elem.(*schema.Resource); ok {
			return generateObject(random, block.Schema)
		}
		return generate(random, s.Elem.(*schema.Schema))
	}
	switch s.Type {
	case schema.TypeBool:
		return pick(random, true, false)
	case schema.TypeInt:
		return pick(random, 0.0, 1, -7, 443, 1<<40)
	case schema.TypeFloat:
		return pick(random, 0.0, 0.1, -2.5, 3, 1e-7, 123456789.125)
	case schema.TypeMap:
		entries := map[string]any{}
		for range random.IntN(4) {
			entries[pick(random, mapKeys...)] = element()
		}
		return entries
	case schema.TypeList, schema.TypeSet:
		if s.MaxItems == 1 {
			return element()
		}
		items := []any{}
		for range random.IntN(4) {
			item := element()
			if s.Type == schema.TypeList || !slices.ContainsFunc(items, func(have any) bool { return reflect.DeepEqual(have, item) }) {
				items = append(items, item)
			}
		}
		return items
	default:
		if s.Sensitive {
			return "hunter2-" + pick(random, texts...)
		}
		return pick(random, texts...)
	}
}
