package hooks

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

func TestASecretKeyStaysOutOfTheDeltaThatTheBridgeComputes(t *testing.T) {
	upstream := (&atlas{names: []string{"atlas_advanced"}}).bridged()
	zones := `'zones': [{'name': {'$secret': 'hunter2-zone'}, 'region': 'north'}]`
	stored := direct.State{Type: advancedToken, ID: "c1", Inputs: props(`{` + zones + `}`), Outputs: props(`{'id': 'c1', ` + zones + `}`)}
	program := props(`{'zones': {'$secret': {'hunter2-zone': {'region': 'north'}}}}`)
	option := declare(migrate.Resource{Rules: []migrate.Rule{migrate.KeyBy("zones", "name")}})

	result, step := direct.Shimmed(t, upstream, nil, option).Up(stored, program)
	require.Equal(t, direct.StateOnly, step)
	shown := result.Outputs.MapRepl(nil, func(v resource.PropertyValue) (any, bool) { return "[secret]", v.IsSecret() })
	require.NotContains(t, resource.NewPropertyValue(shown).String(), "hunter2")
	require.True(t, value.Equal(program["zones"], result.Outputs["zones"]))
	_, step = direct.Bare(t, upstream, nil).Up(result, program)
	require.Equal(t, direct.Same, step)
}

func TestALinkedProviderTakesPatternsAndLeavesOutRulesThatHaveEnded(t *testing.T) {
	upstream := (&atlas{names: []string{"atlas_cluster"}}).bridged()
	stored := direct.State{Type: clusterToken, ID: "c1", Outputs: props(`{'id': 'c1', 'region': 'NORTH'}`)}
	for until, want := range map[string]string{"2.0.1": "north", "2.0.0": "NORTH"} {
		rules := map[tokens.Type]migrate.Resource{"atlas:*": {Rules: []migrate.Rule{migrate.Enum("region", "north")}}}
		read, err := direct.Shimmed(t, upstream, nil, shim.WithRules(migrate.Set{Until: until, Resources: rules})).Read(stored)
		require.NoError(t, err)
		require.Equal(t, want, read.Outputs["region"].V)
	}
}

func TestUnlabelledStateIsWarnedOfOnce(t *testing.T) {
	each(t, synthetic.Kinds, func(f *fixture) {
		program := props(`{'path': 'docs'}`)
		warnings := func(stored direct.State) int {
			p := direct.Shimmed(f, f.bridge(f.current), nil)
			for range 2 {
				_, err := p.Diff(stored, program)
				require.NoError(f, err)
			}
			return strings.Count(strings.Join(p.Log(), "\n"), "`schemaVersion: 0`")
		}
		stale := f.stale(`{'path': 'docs'}`)
		require.Zero(f, warnings(stale))
		require.Zero(f, warnings(direct.Bare(f, f.bridge(f.current), nil).Create(synthetic.Token, program).WithoutDelta()))

		unlabelled, want := stale.WithoutDelta(), 1
		delete(unlabelled.Outputs, bridgestate.MetaKey)
		if strings.Contains(f.Name(), "framework") {
			want = 0 // it upgrades such state
		}
		require.Equal(f, want, warnings(unlabelled))
	})
}
