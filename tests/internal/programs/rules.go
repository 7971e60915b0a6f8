package programs

import (
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// Ruled has one resource of each type that shows a kind of rule, named after its type.
func Ruled(release acme.Release) engine.Program {
	resources := engine.Resources{"instance": Resource("instance", nil)}
	throttle := engine.Map{"burst": 5000}
	for kind, inputs := range map[string]engine.Map{
		"limiter":      {"throttle": either[any](release, throttle, []any{throttle})},
		"application":  {},
		"zone":         either(release, engine.Map{"accountId": "a1"}, engine.Map{"account": engine.Map{"id": "a1"}}),
		"archive":      {"retention": engine.Map{"period": either[any](release, 3600, "3600")}},
		"portal":       either(release, engine.Map{"corsHeaders": []any{}}, engine.Map{}),
		"disk":         {"size": 250},
		"passphrase":   {"number": true},
		"firewall":     {},
		"ruleset":      {},
		"tunnel":       {"origin": "o.test"},
		"managed_zone": {},
	} {
		inputs["name"] = "main"
		resources[kind] = Resource(kind, inputs)
	}
	return program(release, resources)
}

// Address has a type that the upgrade renames. The alias is the one that a generated SDK would add.
func Address(release acme.Release) engine.Program {
	p := program(release, engine.Resources{"address": Resource("record", engine.Map{"name": "www", "value": "192.0.2.1"})})
	if release == acme.Old {
		return p
	}
	return p.With("address", Resource("address_record", engine.Map{"name": "www", "content": "192.0.2.1"})).
		WithOption("aliases", []string{p.URN("address")})
}

// ProviderToken is the secret in the config of [Configured].
const ProviderToken = acme.SecretPrefix + "provider"

// Configured has a resource under a provider whose config keys the upgrade renames. It goes on
// using the old name of the secret one.
func Configured(release acme.Release) engine.Program {
	return program(release, engine.Resources{"logs": Resource("bucket", engine.Map{"name": "logs"})}).
		WithProvider("assumed").
		WithInput("assumed", either(release, "assume_role", "assumeRole"), engine.Map{either(release, "role_arn", "roleArn"): "x"}).
		WithInput("assumed", "token", engine.Map{"fn::secret": ProviderToken})
}

// Volume sets two optional inputs that the upgrade renames. One of them is replacing.
func Volume(release acme.Release) engine.Program {
	return program(release, engine.Resources{"volume": Resource("volume", engine.Map{
		"name": "data", either(release, "zone", "location"): "north", either(release, "note", "comment"): "nightly",
	})})
}
