// Package faults gives the shim state that no provider would write.
package faults

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/direct"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// A victim is a resource that the old release wrote, and the new release behind the shim.
type victim struct {
	shimmed *direct.Provider
	state   direct.State
	program resource.PropertyMap
}

// victims has, for each kind of provider, a type with an upgrader and one with rules.
func victims(t testing.TB) []victim {
	var all []victim
	for _, kind := range []acme.Kind{acme.SDKv2, acme.Framework} {
		fake := cloud.Cloud{Dir: t.TempDir()}
		old := direct.Bare(t, acme.ProviderOf(kind, acme.Old, fake), nil)
		rules := acme.Plugin{RuleFile: fmt.Sprintf(
			"{version: 1, resources: {'%s': {rules: [rename: {from: verification, to: verifications}, wrap: verifications]}}}",
			acme.Token("custom_domain"))}
		shimmed := direct.Shimmed(t, acme.ProviderOf(kind, acme.New, fake), nil, rules.Options()...)
		program := resource.PropertyMap{"name": resource.NewProperty("n")}
		for _, name := range []string{"service_principal", "custom_domain"} {
			all = append(all, victim{shimmed, old.Create(acme.Token(name), program), program})
		}
	}
	return all
}

// diffWith returns the error of a Diff on the victim with one output replaced.
func (v victim) diffWith(key string, replacement any) error {
	state := v.state
	state.Outputs = maps.Clone(state.Outputs)
	state.Outputs[resource.PropertyKey(key)] = resource.NewPropertyValue(replacement)
	_, err := v.shimmed.Diff(state, v.program)
	return err
}

var malformed = []struct{ key, json, want string }{
	{bridgestate.MetaKey, `"{"`, "__meta"},
	{bridgestate.MetaKey, `"null"`, "__meta"},
	{bridgestate.MetaKey, `7`, "__meta"},
	{bridgestate.MetaKey, `"{\"schema_version\":0}"`, "schema_version"},
	{bridgestate.MetaKey, `"{\"schema_version\":\"-1\"}"`, "schema_version"},
	{bridgestate.DeltaKey, `"text"`, bridgestate.DeltaKey},
	{bridgestate.DeltaKey, `{"arr":{}}`, bridgestate.DeltaKey},
	{bridgestate.DeltaKey, `{"obj":{"ps":{"name":{"map":{}}}}}`, bridgestate.DeltaKey},
	{bridgestate.DeltaKey, `{"obj":{"ps":{"name":{"asset":{"kind":9}}}}}`, bridgestate.DeltaKey},
	{"name", `["a","b"]`, ""},
	{"name", `{"a":{"b":1}}`, ""},
}

func TestMalformedStateIsAnErrorThatNamesTheResource(t *testing.T) {
	for i, v := range victims(t) {
		require.NoError(t, v.diffWith("description", nil))

		current, _ := v.shimmed.Up(v.state, v.program)
		for _, c := range malformed {
			var replacement any
			require.NoError(t, json.Unmarshal([]byte(c.json), &replacement))
			for age, state := range map[string]direct.State{"stale": v.state, "current": current} {
				err := victim{v.shimmed, state, v.program}.diffWith(c.key, replacement)
				about := fmt.Sprintf("victim %d, %s, %s: %s", i, age, c.key, c.json)
				require.ErrorContains(t, err, `"subject"`, about)
				require.ErrorContains(t, err, c.want, about)
				require.ErrorContains(t, err, "Its state is unchanged", about)
			}
		}
	}
}

// Whatever an output holds, Diff returns. A panic, in the shim or in the bridge behind it, ends the test.
func FuzzStoredOutputs(f *testing.F) {
	all, keys := victims(f), []string{bridgestate.MetaKey, bridgestate.DeltaKey, "name", "id", "verification", "verifications", "objectId"}
	for i, c := range malformed {
		f.Add(uint8(i), uint8(slices.Index(keys, c.key)), []byte(c.json))
	}
	f.Add(uint8(1), uint8(1), []byte(`{"obj":{"renamed":{"name":"id"},"ps":{"verification":{"plu":{"i":{"replace":{"raw":[1]}}}}}}}`))
	f.Add(uint8(3), uint8(5), []byte(`[{"methods":[{"name":1},null]},null]`))
	f.Fuzz(func(t *testing.T, which, key uint8, text []byte) {
		var replacement any
		if json.Unmarshal(text, &replacement) != nil {
			t.Skip()
		}
		v := all[int(which)%len(all)]
		v.shimmed = v.shimmed.In(t)
		if err := v.diffWith(keys[int(key)%len(keys)], replacement); err != nil {
			require.ErrorContains(t, err, "subject")
		}
	})
}
