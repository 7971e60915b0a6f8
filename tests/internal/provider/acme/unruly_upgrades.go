package acme

import (
	"context"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// These unruly types differ between the releases.

// vpc has a computed set, and an upgrader that changes nothing.
func vpc() history {
	all := named(attributes{"subnets": {Kind: adapter.Set, Computed: true}})
	return reshaped("vpc", spec{
		attributes: all,
		compute:    func(object cloud.Object, _ string) { object["subnets"] = []any{"a", "b", "c"} },
	}, all, func(cloud.Object) {})
}

// ServerIP is the address that every server starts with.
const ServerIP = "192.0.2.1"

// server is a widget with a computed address, and a password that Read does not give back.
func server() history {
	return staged("server", spec{
		attributes: named(attributes{"ip": {Computed: true}, "password": {Computed: true}}),
		compute: func(object cloud.Object, key string) {
			object["ip"], object["password"] = ServerIP, "password-of-"+key
		},
		habits: habits{hidden: "password"},
	})
}

// endpoint gains an output that only the cloud knows.
func endpoint() history {
	h := gaining("endpoint", spec{attributes: named(attributes{"zone": {ForceNew: true}}), noUpdate: true},
		attributes{"origin": {Computed: true}})
	h.new.load = func(object cloud.Object) { object["origin"] = "origin.test" }
	return h
}

// relic gains a hook that resets the schema version, so its upgrader runs on any state at all.
func relic() history {
	all := named(attributes{"description": {}})
	h := reshaped("relic", spec{attributes: all}, all, func(cloud.Object) {})
	h.new.bridge = func(r *info.Resource) {
		r.TransformFromState = func(_ context.Context, state resource.PropertyMap) (resource.PropertyMap, error) {
			state = state.Copy()
			state["__meta"] = resource.NewProperty(`{"schema_version":"1"}`)
			return state, nil
		}
	}
	return h
}

// webhook's output token becomes signingToken with no upgrader. An Update fills in the new name.
func webhook() history {
	release := func(output string) *spec {
		return &spec{
			attributes: named(attributes{"description": {}, output: {Computed: true}}),
			compute:    func(object cloud.Object, key string) { object[output] = SecretPrefix + "hook-" + key },
			habits:     habits{recomputes: true},
		}
	}
	return history{name: "webhook", old: release("token"), new: release("signing_token")}
}

// role's policies go from strings to objects.
func role() history {
	release := func(policies attribute) *spec { return &spec{attributes: named(attributes{"policies": policies})} }
	return history{
		name: "role",
		old:  release(attribute{Kind: adapter.List}),
		new:  release(attribute{Kind: adapter.Blocks, Block: attributes{"id": {}}}),
	}
}

// keyring's flag replication.automatic becomes the block replication.auto, which may be empty.
func keyring() history {
	release := func(fields attributes) *spec {
		replication := attribute{Kind: adapter.Blocks, MaxItems: 1, ForceNew: true, Block: fields}
		return &spec{noUpdate: true, attributes: named(attributes{"replication": replication})}
	}
	auto := attribute{Kind: adapter.Blocks, MaxItems: 1, ForceNew: true, Block: attributes{"key": {ForceNew: true}}}
	return history{
		name: "keyring",
		old:  release(attributes{"automatic": {Kind: adapter.Boolean, ForceNew: true}}),
		new:  release(attributes{"auto": auto}),
	}
}

// meter is a widget with a unit, which upstream's upgrader leaves in lower case.
func meter() history {
	return staged("meter", spec{
		attributes: named(attributes{"unit": {Computed: true}}),
		compute:    func(object cloud.Object, _ string) { object["unit"] = "kb" },
	})
}

// unitUpgrader is a migration in the provider's own code. It puts a meter's unit in capitals.
type unitUpgrader struct{}

func (unitUpgrader) SchemaVersion(tokens.Type) (int, bool) { return 0, false }

func (unitUpgrader) Reshape(tokens.Type, resource.PropertyMap) []migrate.Rule { return nil }

func (unitUpgrader) Upgrade(_ context.Context, urn resource.URN, _, state migrate.State) (migrate.State, error) {
	if urn.Type() != Token("meter") || state.Outputs["unit"].V != "kb" {
		return migrate.State{ID: state.ID}, nil
	}
	outputs := state.Outputs.Copy()
	outputs["unit"] = resource.NewProperty("KB")
	return migrate.State{ID: state.ID, Outputs: outputs}, nil
}
