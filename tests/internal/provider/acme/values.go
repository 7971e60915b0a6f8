package acme

import (
	"fmt"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// These types give a value another type, and have no upgrader.

// limiter's replacing input throttle becomes a list under the same name.
func limiter() history {
	release := func(maxItems int) *spec {
		return &spec{
			attributes: named(attributes{"throttle": {Kind: adapter.Blocks, MaxItems: maxItems, ForceNew: true, Block: attributes{
				"burst": {Kind: adapter.Integer, ForceNew: true},
			}}}),
			bridge: func(r *info.Resource) { r.Fields = map[string]*info.Schema{"throttle": {Name: "throttle"}} },
		}
	}
	return history{name: "limiter", old: release(1), new: release(0)}
}

// zone moves the replacing input accountId and the output plan into objects.
func zone() history {
	one := true
	return history{name: "zone", old: &spec{
		attributes: named(attributes{"account_id": {ForceNew: true}, "plan": {Computed: true}}),
		noUpdate:   true,
		compute:    func(object cloud.Object, _ string) { object["plan"] = "free" },
	}, new: &spec{
		attributes: named(attributes{
			"account": {Kind: adapter.Blocks, MaxItems: 1, ForceNew: true, Block: attributes{"id": {ForceNew: true}}},
			"plan":    {Kind: adapter.Blocks, Computed: true, Block: attributes{"legacy_id": {Computed: true}}},
		}),
		noUpdate: true,
		load: func(object cloud.Object) {
			if id, ok := object["account_id"]; ok {
				object["account"] = []any{cloud.Object{"id": id}}
			}
			object["plan"] = []any{cloud.Object{"legacy_id": "free"}}
		},
		bridge: func(r *info.Resource) { r.Fields = map[string]*info.Schema{"plan": {MaxItemsOne: &one}} },
	}}
}

// archive's retention period goes from a number to a string.
func archive() history {
	release := func(period adapter.Kind) *spec {
		return &spec{attributes: named(attributes{
			"retention": {Kind: adapter.Blocks, MaxItems: 1, Block: attributes{"period": {Kind: period}}},
		})}
	}
	after := release(adapter.Text)
	after.load = func(object cloud.Object) {
		retentions, _ := object["retention"].([]any)
		for _, item := range retentions {
			if retention, isBlock := item.(cloud.Object); isBlock {
				retention["period"] = fmt.Sprint(retention["period"])
			}
		}
	}
	return history{name: "archive", old: release(adapter.Integer), new: after}
}

// portal's list corsHeaders becomes an object under the same name.
func portal() history {
	release := func(maxItems int) *spec {
		return &spec{attributes: named(attributes{
			"cors_headers": {Kind: adapter.Blocks, MaxItems: maxItems, Block: attributes{"origin": {}}},
		})}
	}
	return history{name: "portal", old: release(0), new: release(1)}
}

// ZoneID is the ID of every managed zone. A float64 cannot hold it.
const ZoneID = "1234567890123456789"

// managedZone's zoneId goes from a number that lost digits to a string, which only the cloud knows.
func managedZone() history {
	release := func(k adapter.Kind, id any) *spec {
		return &spec{
			attributes: named(attributes{"zone_id": {Kind: k, Computed: true}}),
			noUpdate:   true,
			load:       func(object cloud.Object) { object["zone_id"] = id },
		}
	}
	return history{name: "managed_zone", old: release(adapter.Decimal, float64(1234567890123456789)), new: release(adapter.Text, ZoneID)}
}
