package hooks

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

// The dynamic bridge never learns the types of old schema versions.
var dynamicKinds = []synthetic.Kind{{Framework: true}, {Framework: true, Dynamic: true}}

func TestValueOfAnyTypeReachesAnUpgraderWhoseOldSchemaIsUnknown(t *testing.T) {
	for _, body := range []string{`'text'`, `3`, `true`, `['a', 1]`, `{'camelCase': {'snake_case': [1]}}`} {
		each(t, dynamicKinds, func(f *fixture) {
			attributes := f.with("body", &schema.Schema{Type: synthetic.AnyType})
			f.old.Versions[0].Attributes, f.current.Versions[1].Attributes = attributes, attributes
			stale := f.stale(`{'path': 'docs', 'body': ` + body + `}`)
			result := f.requireMigratesWhatBareAccepts(stale, `{'path': 'v1/docs', 'body': `+body+`}`)
			require.Equal(f, stale.Outputs["body"], result.Outputs["body"])
		})
	}
}

func block(fields synthetic.Attributes) *schema.Schema {
	return &schema.Schema{Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{Schema: fields}}
}

// removeNetwork gives the old release a block that the upgrader takes a value from, and a map that it drops.
func (f *fixture) removeNetwork() {
	text := &schema.Schema{Type: schema.TypeString, Optional: true}
	old := f.with("network", block(synthetic.Attributes{"subnet_name": text}))
	old["labels"] = &schema.Schema{Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
	f.use(
		synthetic.Version{Attributes: old},
		synthetic.Version{Attributes: f.old.Versions[0].Attributes, Upgrade: func(state map[string]any) {
			if networks, _ := state["network"].([]any); len(networks) > 0 {
				state["note"] = networks[0].(map[string]any)["subnet_name"]
			}
			state["path"] = "v1/docs"
			delete(state, "network")
			delete(state, "labels")
		}},
	)
}

func TestRemovedBlockReachesAnUpgraderWhoseOldSchemaIsUnknown(t *testing.T) {
	each(t, dynamicKinds, func(f *fixture) {
		f.removeNetwork()
		const program = `{'path': 'v1/docs', 'note': 'a'}`
		result, step := f.shimmed().Up(f.stale(`{'path': 'docs', 'network': {'subnetName': 'a'}}`), props(program))
		require.Equal(f, direct.StateOnly, step)
		require.Equal(f, "a", result.Outputs["note"].V)
		f.requireSettled(result, program)
	})
}

// The block and the map look alike, and no reading has both right.
func TestStateThatNoReadingFitsIsLeftToTheBridge(t *testing.T) {
	each(t, dynamicKinds[1:], func(f *fixture) {
		f.removeNetwork()
		stale := f.stale(`{'path': 'docs', 'network': {}, 'labels': {'team': 'web'}}`).WithoutDelta()
		shimmed := f.shimmed()
		for _, provider := range []*direct.Provider{f.bare(), shimmed} {
			result, step := provider.Up(stale, props(`{'path': 'v1/docs'}`))
			require.Equal(f, direct.Same, step)
			require.Equal(f, stale.Outputs, result.Outputs)
			require.NoError(f, provider.Delete(stale))
		}
		require.Contains(f, strings.Join(shimmed.Log(), "\n"), "its migrated state cannot be stored")
	})
}
