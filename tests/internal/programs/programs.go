// Package programs holds what users of the example provider wrote, before and after its upgrade.
// Logical names are distinct, so any of the programs can be joined into one stack.
package programs

import (
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// A Source writes a program for a release.
type Source func(acme.Release) engine.Program

// Join makes one program of many.
func Join(sources ...Source) Source {
	return func(release acme.Release) engine.Program {
		p := engine.Program{Release: release}
		for _, source := range sources {
			p = p.And(source(release))
		}
		return p
	}
}

// Resource declares a resource by its upstream type name.
func Resource(kind string, properties engine.Map) engine.Resource {
	return engine.Resource{Type: acme.Token(kind), Properties: properties}
}

func program(release acme.Release, resources engine.Resources) engine.Program {
	return engine.Program{Release: release, Resources: resources}
}

// either picks what a program says for a release.
func either[T any](release acme.Release, before, after T) T {
	if release == acme.Old {
		return before
	}
	return after
}

// Domain reads an output that the upgrade renames into a DNS record.
func Domain(release acme.Release) engine.Program {
	return program(release, engine.Resources{
		"domain": Resource("custom_domain", engine.Map{"name": "shop.test"}),
		"record": Resource("dns_record", engine.Map{
			"name":  "proof",
			"value": "${domain." + either(release, "verification", "verifications[0]") + ".methods[0].record}",
		}),
	})
}

// Principal feeds an ID that the upgrade changes to a password, and the objectId, which equals the
// old ID, to a role assignment.
func Principal(release acme.Release) engine.Program {
	return program(release, engine.Resources{
		"principal": Resource("service_principal", engine.Map{"name": "deployer"}),
		"password":  Resource("service_principal_password", engine.Map{"name": "ci", "servicePrincipalId": "${principal.id}"}),
		"reader":    Resource("role_assignment", engine.Map{"name": "reader", "principal": "${principal.objectId}"}),
	})
}

// Gateway sets a replacing input that the upgrade renames, and depends on a network.
func Gateway(release acme.Release) engine.Program {
	throttle := engine.Map{"burst": 5000}
	return program(release, engine.Resources{
		"network": Resource("network", engine.Map{"name": "main", "region": "north"}),
		"gateway": Resource("gateway", engine.Map{"name": "edge", "upstream": "${network.name}"}),
	}).WithInput("gateway", either(release, "throttle", "throttles"), either[any](release, throttle, []any{throttle}))
}

// Certificate has no Update, and a list input that becomes an object.
func Certificate(release acme.Release) engine.Program {
	subject := engine.Map{"commonName": "a.test"}
	return program(release, engine.Resources{"web": Resource("certificate", engine.Map{"name": "web"})}).
		WithInput("web", either(release, "subjects", "subject"), either[any](release, []any{subject}, subject))
}

// Widget exports a value that an upgrader changes.
func Widget(release acme.Release) engine.Program {
	p := program(release, engine.Resources{"widget": Resource("widget", engine.Map{"name": "dial"})})
	p.Outputs = engine.Map{"stage": "${widget.stage}"}
	return p
}

// ScriptText is the content of [Script]'s asset.
const ScriptText = "echo ready"

// Script has an asset input, and a value that an upgrader changes.
func Script(release acme.Release) engine.Program {
	return program(release, engine.Resources{
		"script": Resource("script", engine.Map{"name": "boot", "source": engine.Map{"fn::stringAsset": ScriptText}}),
	})
}

// Bucket only gains optional fields.
func Bucket(release acme.Release) engine.Program {
	return program(release, engine.Resources{"bucket": Resource("bucket", engine.Map{"name": "assets"})})
}

// Queue only gains a schema version. By default that is not stored, so its upgrader runs every time.
func Queue(release acme.Release) engine.Program {
	return program(release, engine.Resources{"queue": Resource("queue", engine.Map{"name": "jobs"})})
}

// DatabasePassword is the secret input of [Database].
const DatabasePassword = acme.SecretPrefix + "admin"

// APIKey has a secret output that an upgrader moves. The program's option keeps the old name, as it
// would if nobody noticed.
func APIKey(release acme.Release) engine.Program {
	return program(release, engine.Resources{"key": Resource("api_key", engine.Map{"name": "ci"})}).
		WithOption("additionalSecretOutputs", []string{"token"})
}

// Database has a secret input and a secret output that rules move.
func Database(release acme.Release) engine.Program {
	return program(release, engine.Resources{"db": Resource("database", engine.Map{"name": "orders"})}).
		WithInput("db", either(release, "password", "adminPassword"), engine.Map{"fn::secret": DatabasePassword}).
		WithOption("additionalSecretOutputs", []string{"dsn"})
}

// Shout exports the results of a function, called with a secret argument and with a plain one.
func Shout(release acme.Release) engine.Program {
	call := func(text any) engine.Map {
		return engine.Map{"fn::invoke": engine.Map{
			"function": acme.Shout, "arguments": engine.Map{"text": text}, "options": engine.Map{"version": release},
		}}
	}
	return engine.Program{
		Release:   release,
		Variables: engine.Map{"hidden": call(engine.Map{"fn::secret": acme.SecretPrefix + "word"}), "open": call("word")},
		Outputs:   engine.Map{"hidden": "${hidden.result}", "open": "${open.result}"},
	}
}
