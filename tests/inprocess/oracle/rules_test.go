package oracle

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/value/testprops"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

// upgradeWithRule returns version 0 state, and a shimmed version 1 whose upgrader prefixes an attribute.
func upgradeWithRule(t *testing.T, kind synthetic.Kind, attribute string, r migrate.Rule) (direct.State, *direct.Provider) {
	fields := attributes{"tier": scalar(schema.TypeString)}
	current := &synthetic.Resource{Versions: []synthetic.Version{
		{Attributes: fields},
		{Attributes: fields, Upgrade: func(state map[string]any) { state[attribute] = "v1/" + state[attribute].(string) }},
	}}
	t.Cleanup(func() { require.Zero(t, current.Writes) })
	old := &synthetic.Resource{Versions: current.Versions[:1]}
	written := direct.Bare(t, old.Bridge(kind), nil).Create(synthetic.Token, testprops.Parse(`{'tier': 'GOLD'}`))
	rules := migrate.Set{Resources: map[tokens.Type]migrate.Resource{synthetic.Token: {Rules: []migrate.Rule{r}}}}
	return labelled(written, 0), direct.Shimmed(t, current.Bridge(kind), nil, shim.WithRules(rules))
}

func TestUpgraderSeesWhatARuleMadeOfItsAttribute(t *testing.T) {
	eachKind(t, func(t *testing.T, kind synthetic.Kind, store func(direct.State) direct.State) {
		written, shimmed := upgradeWithRule(t, kind, "tier", migrate.Enum("tier", "gold"))
		program := testprops.Parse(`{'tier': 'v1/gold'}`)
		result, step := shimmed.Up(store(written), program)
		require.Equal(t, direct.StateOnly, step)
		require.JSONEq(t, `{"id": "thing-1", "tier": "v1/gold"}`, string(upstreamJSON(t, result)))
		_, step = shimmed.Up(result, program)
		require.Equal(t, direct.Same, step)
	})
}

func TestRuleAndUpgraderThatBothChangeTheIDAreAnError(t *testing.T) {
	eachKind(t, func(t *testing.T, kind synthetic.Kind, store func(direct.State) direct.State) {
		written, shimmed := upgradeWithRule(t, kind, "id", migrate.Rewrite("id", `(thing-\d+)`, "v1/$1"))
		written = store(written)
		_, diffErr := shimmed.Diff(written, written.Inputs)
		_, updateErr := shimmed.Update(written, written.Inputs)
		_, readErr := shimmed.Read(written)
		for _, err := range []error{diffErr, updateErr, readErr, shimmed.Delete(written)} {
			require.ErrorContains(t, err, "both a rule and the provider's own upgrader change id")
			require.ErrorContains(t, err, "subject")
		}
	})
}
