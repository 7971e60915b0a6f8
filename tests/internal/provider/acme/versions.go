package acme

import (
	"fmt"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// These types move their upstream schema version.

// staged returns two releases whose computed stage is "old" at version 1 and "new" at version 2.
// The upgrader fails if it runs twice.
func staged(name string, base spec) history {
	base.attributes = base.attributes.With(attributes{"stage": {Computed: true}})
	release := func(version int, stage string, upgraders ...upgrader) *spec {
		s := base
		s.version, s.upgraders = version, upgraders
		s.load = func(object cloud.Object) { object["stage"] = stage }
		return &s
	}
	return history{name: name, old: release(1, "old"), new: release(2, "new", upgrader{
		from: 1, prior: base.attributes,
		upgrade: func(state cloud.Object) error {
			if state["stage"] != "old" {
				return fmt.Errorf("stage is %q, which version 1 never had", state["stage"])
			}
			state["stage"] = "new"
			return nil
		},
	})}
}

// widget's upgrader changes a value, and no diff follows from it.
func widget() history {
	return staged("widget", spec{attributes: named(attributes{"description": {}})})
}

// script is a widget with an asset for an input.
func script() history {
	return staged("script", spec{
		attributes: named(attributes{"source": {Required: true}}),
		bridge: func(r *info.Resource) {
			r.Fields = map[string]*info.Schema{"source": {Asset: &info.AssetTranslation{Kind: info.FileAsset}}}
		},
	})
}

// queue's upgrader changes nothing but the version.
func queue() history {
	same := named(attributes{"description": {}})
	return history{name: "queue", old: &spec{attributes: same}, new: &spec{
		attributes: same, version: 1,
		upgraders: []upgrader{{from: 0, prior: same, upgrade: func(cloud.Object) error { return nil }}},
	}}
}

// ruleset's upstream restarts its numbering.
func ruleset() history {
	same := named(attributes{"description": {}})
	return history{name: "ruleset", old: &spec{attributes: same, version: 3}, new: &spec{attributes: same}}
}

// tunnel's stored state has the current shape at version 0, where upstream's upgrader expects another.
func tunnel() history {
	same := named(attributes{"origin": {}})
	return history{name: "tunnel", old: &spec{attributes: same, timeouts: true}, new: &spec{
		attributes: same, timeouts: true, version: 1,
		upgraders: []upgrader{{from: 0, prior: named(attributes{"origin": {Kind: adapter.List}}), upgrade: func(state cloud.Object) error {
			origins, ok := state["origin"].([]any)
			if !ok || len(origins) == 0 {
				return fmt.Errorf("origin is a %T, and version 0 had a list", state["origin"])
			}
			state["origin"] = origins[0]
			return nil
		}}},
	}}
}
