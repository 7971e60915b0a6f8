package hooks

import (
	"context"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

// mendThing is the hook that docs/link.md turns into rules.
func mendThing(_ context.Context, state resource.PropertyMap) (resource.PropertyMap, error) {
	if state.HasValue("title") && !state.HasValue("name") {
		state["name"] = state["title"]
	}
	if id, ok := state["id"].V.(string); ok && !strings.HasPrefix(id, "/things/") {
		state["id"] = resource.NewProperty("/things/" + id)
	}
	return state, nil
}

func TestRulesOfTheGuideTakeThePlaceOfItsHook(t *testing.T) {
	page, err := os.ReadFile("../../../docs/link.md")
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(string(page))
	require.NotNil(t, block)
	rules := shim.WithRuleFile([]byte(strings.ReplaceAll(block[1], "acme:index/thing:Thing", synthetic.Token)))

	each(t, synthetic.Kinds, func(f *fixture) {
		f.prefixIDs(true)
		f.old.Versions[0].Attributes = synthetic.Attributes{"title": {Type: schema.TypeString, Optional: true}}
		prefixID := f.current.Versions[1].Upgrade
		f.current.Versions[1].Upgrade = func(state map[string]any) {
			prefixID(state)
			delete(state, "title") // upstream loses the value
		}
		labelled := f.stale(`{'title': {'$secret': 'a title'}}`)
		unlabelled := labelled.WithoutDelta()
		delete(unlabelled.Outputs, bridgestate.MetaKey)
		program := props(`{'name': {'$secret': 'a title'}}`)

		for _, stale := range []direct.State{labelled, unlabelled} {
			shimmed := direct.Shimmed(f, f.bridge(f.current), nil, rules)
			result, step := shimmed.Up(stale, program)
			require.Equal(f, direct.StateOnly, step)
			require.Equal(f, prefix+synthetic.ID, result.Outputs["id"].V)
			require.Equal(f, program["name"], result.Outputs["name"])
			_, step = shimmed.Up(result, program)
			require.Equal(f, direct.Same, step)
		}

		f.hook = func(r *info.Resource) { r.TransformFromState = mendThing }
		_, err := f.shimmed().Diff(labelled, program)
		require.ErrorContains(f, err, "the provider's TransformFromState changes id, and then")
	})
}
