package conformance_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/tests/internal/direct"
)

type object = map[string]any

// export writes states as `pulumi stack export` does, with or without --show-secrets.
func export(t *testing.T, encrypted bool, states ...direct.State) []byte {
	t.Helper()
	var seal func(resource.PropertyValue) (any, bool)
	seal = func(v resource.PropertyValue) (any, bool) {
		switch {
		case v.IsArray() && len(v.ArrayValue()) == 0:
			return []any{}, true
		case !v.IsSecret():
			return nil, false
		case encrypted:
			return object{resource.SigKey: resource.SecretSig, "ciphertext": "v1:AAAA:BBBB"}, true
		}
		return object{resource.SigKey: resource.SecretSig, "plaintext": string(marshal(t, v.SecretValue().Element.MapRepl(nil, seal)))}, true
	}
	resources := []object{{"urn": urnOf("pulumi:pulumi:Stack"), "type": "pulumi:pulumi:Stack"}}
	for _, s := range states {
		resources = append(resources, object{
			"urn": urnOf(s.Type), "type": s.Type, "custom": true, "id": s.ID,
			"inputs": s.Inputs.MapRepl(nil, seal), "outputs": s.Outputs.MapRepl(nil, seal),
		})
	}
	return marshal(t, object{"version": 3, "deployment": object{"resources": resources}})
}

func exportFile(t *testing.T, states ...direct.State) string {
	t.Helper()
	return write(t, filepath.Join(t.TempDir(), "stack.json"), export(t, false, states...))
}

func exported(t *testing.T, states ...direct.State) checks.Source {
	t.Helper()
	return checks.Exports(exportFile(t, states...))
}

// calls writes the log of a preview and an update that create the states, as providertest records it.
func calls(t *testing.T, states ...direct.State) []byte {
	t.Helper()
	onWire := func(m resource.PropertyMap) object {
		s, err := rpc.Encode(m)
		require.NoError(t, err)
		return s.AsMap()
	}
	var log []byte
	for _, s := range states {
		inputs := onWire(value.Plain(s.Inputs))
		for _, call := range []object{
			{"request": object{"urn": urnOf(s.Type), "properties": inputs, "preview": true}, "response": object{"properties": object{}}},
			{"request": object{"urn": urnOf(s.Type), "properties": inputs}, "response": object{"id": s.ID, "properties": onWire(s.Outputs)}},
		} {
			call["method"] = pulumirpc.ResourceProvider_Create_FullMethodName
			log = fmt.Appendf(log, "%s\n", marshal(t, call))
		}
	}
	return log
}

// record saves states in every form that the kit reads: four stacks in all.
func record(t *testing.T, states ...direct.State) (exports, recordings string) {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "plain.json"), export(t, false, states...))
	write(t, filepath.Join(dir, "encrypted.json"), export(t, true, states...))
	write(t, filepath.Join(dir, "recorded", "stack", "1.0.0", "stack.json"), export(t, false, states...))
	write(t, filepath.Join(dir, "recorded", "grpc", "1.0.0", "grpc.json"), calls(t, states...))
	return filepath.Join(dir, "*.json"), filepath.Join(dir, "recorded")
}
