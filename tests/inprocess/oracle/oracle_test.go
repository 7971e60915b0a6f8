// Package oracle compares the shim's results with those of Terraform's own upgrade call.
package oracle

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/synthetic"
)

const seeds = 18

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	m.Run()
}

// eachKind runs a test on every kind of provider. store gives state as it is stored, with or without a delta.
func eachKind(t *testing.T, test func(t *testing.T, kind synthetic.Kind, store func(direct.State) direct.State)) {
	for _, kind := range synthetic.Kinds {
		t.Run(kind.String()+"/delta", func(t *testing.T) { test(t, kind, func(s direct.State) direct.State { return s }) })
		t.Run(kind.String()+"/no-delta", func(t *testing.T) { test(t, kind, direct.State.WithoutDelta) })
	}
}

// upstreamJSON is the Terraform state that the bridge recorded in the delta.
func upstreamJSON(t *testing.T, s direct.State) []byte {
	outputs := value.Plain(s.Outputs)
	delta, err := tfbridge.UnmarshalRawStateDelta(outputs[bridgestate.DeltaKey])
	require.NoError(t, err)
	text, err := delta.Recover(resource.NewProperty(outputs))
	require.NoError(t, err)
	return text
}

func TestResultEqualsTerraformsOwnUpgrade(t *testing.T) {
	eachKind(t, func(t *testing.T, kind synthetic.Kind, store func(direct.State) direct.State) {
		for seed := range seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				var runs, once [3]int
				versions, from := history(&runs), seed%len(runs)
				for i := from; i < len(once); i++ {
					once[i] = 1
				}
				generated := generateObject(rand.New(rand.NewPCG(uint64(seed), 0)), versions[0].Attributes)
				program := programAt(len(versions)-1, generated)
				old, current := &synthetic.Resource{Versions: versions[:from+1]}, &synthetic.Resource{Versions: versions}
				written := direct.Bare(t, old.Bridge(kind), nil).Create(synthetic.Token, programAt(from, generated))
				written = labelled(written, from)

				want, err := current.UpgradeResourceState(t.Context(), kind, from, upstreamJSON(t, written))
				require.NoError(t, err)
				runs = [3]int{}

				shimmed := direct.Shimmed(t, current.Bridge(kind), nil)
				result, step := shimmed.Up(store(written), program)
				require.Equal(t, direct.StateOnly, step, "%s", upstreamJSON(t, written))
				require.Equal(t, once, runs)
				got, err := tfprotov6.RawState{JSON: upstreamJSON(t, result)}.Unmarshal(current.Type(t.Context()))
				require.NoError(t, err)
				require.True(t, want.Equal(got), "want %v\ngot  %v", want, got)
				if _, has := generated["password"]; has {
					require.True(t, result.Outputs["adminPassword"].IsSecret())
					require.NotContains(t, strings.Join(shimmed.Log(), "\n"), "hunter2")
				}

				for _, next := range []*direct.Provider{direct.Shimmed(t, current.Bridge(kind), nil), direct.Bare(t, current.Bridge(kind), nil)} {
					_, step = next.Up(result, program)
					require.Equal(t, direct.Same, step)
				}
				require.Equal(t, once, runs, "an upgrader ran on the result")
				require.Zero(t, current.Writes)
			})
		}
	})
}

// labelled spells out the version. SDKv2 state with neither __meta nor a delta would count as current.
func labelled(s direct.State, version int) direct.State {
	if _, has := s.Outputs[bridgestate.MetaKey]; !has {
		s.Outputs[bridgestate.MetaKey] = bridgestate.Meta{}.WithVersion(version)
	}
	return s
}
