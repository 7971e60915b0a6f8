package programs

import (
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// Upgraded has one of each type whose upgraders ask more of whoever runs them.
func Upgraded(release acme.Release) engine.Program {
	p := program(release, engine.Resources{
		"ledger":  Resource("ledger", engine.Map{"name": "books"}),
		"mailbox": Resource("mailbox", engine.Map{"name": "sales", either(release, "owner", "contact"): "ann"}),
		"policy":  Resource("policy", engine.Map{"name": "access", "statements": Statements(release)}),
		"job":     Resource("job", engine.Map{"name": "nightly"}),
		"cursor":  Resource("cursor", engine.Map{"name": "feed"}),
		"lease":   Resource("lease", engine.Map{"name": "office"}),
	})
	p.Outputs = engine.Map{"trail": "${ledger.trail}", "email": "${mailbox." + either(release, "address", "email") + "}"}
	return p
}

// Statements is the policy's set of blocks. Its map keys would not survive being taken for attribute names.
func Statements(release acme.Release) []any {
	statement := func(action string, age float64) engine.Map {
		return engine.Map{
			"actions":                         []any{action},
			either(release, "tags", "labels"): engine.Map{"costCenter": action, "team_name.x": "shop"},
			"conditions":                      []any{engine.Map{"maxAge": age, "matchValues": engine.Map{"sourceIp": action}}},
		}
	}
	return []any{statement("read", 60), statement("write", 5)}
}
