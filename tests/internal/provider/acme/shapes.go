package acme

import (
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// These types keep their upstream state. Only the bridge's name and shape for it change.

// customDomain's output verification becomes the list verifications.
func customDomain() history {
	release := func(one bool) *spec {
		return &spec{
			attributes: named(attributes{
				"description": {},
				"verification": {Kind: adapter.Blocks, Computed: true, Block: attributes{
					"methods": {Kind: adapter.Blocks, Computed: true, Block: attributes{
						"name": {Computed: true}, "record": {Computed: true},
					}},
				}},
			}),
			compute: func(domain cloud.Object, key string) {
				method := cloud.Object{"name": "cname", "record": "verify." + key}
				domain["verification"] = []any{cloud.Object{"methods": []any{method}}}
			},
			// The SDK allows no MaxItems on a computed block, so the bridge is told directly.
			bridge: func(r *info.Resource) { r.Fields = map[string]*info.Schema{"verification": {MaxItemsOne: &one}} },
		}
	}
	return history{name: "custom_domain", old: release(true), new: release(false)}
}

// gateway's replacing input throttle becomes the list throttles.
func gateway() history {
	release := func(maxItems int) *spec {
		return &spec{attributes: named(attributes{
			"upstream": {},
			"throttle": {Kind: adapter.Blocks, MaxItems: maxItems, ForceNew: true, Block: attributes{
				"burst": {Kind: adapter.Integer, ForceNew: true},
			}},
		})}
	}
	return history{name: "gateway", old: release(1), new: release(0)}
}

// certificate has no Update, and its list subjects becomes the object subject.
func certificate() history {
	release := func(maxItems int) *spec {
		return &spec{noUpdate: true, attributes: named(attributes{
			"subject": {Kind: adapter.Blocks, MaxItems: maxItems, ForceNew: true, Block: attributes{
				"common_name": {ForceNew: true},
			}},
		})}
	}
	return history{name: "certificate", old: release(0), new: release(1)}
}
