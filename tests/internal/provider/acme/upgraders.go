package acme

import (
	"fmt"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// These types have upgraders that ask more of whoever runs them. None starts at version 0, which
// SDKv2 state without a delta cannot tell from current.

// ledger goes through three upgraders, each of which adds its version to the trail.
func ledger() history {
	all := named(attributes{"description": {}, "trail": {Computed: true}})
	release := func(version int, trail string) *spec {
		return &spec{attributes: all, version: version, load: func(object cloud.Object) { object["trail"] = trail }}
	}
	next := release(4, "1234")
	for from := 1; from < next.version; from++ {
		next.upgraders = append(next.upgraders, upgrader{from: from, prior: all, upgrade: func(state cloud.Object) error {
			state["trail"] = fmt.Sprint(state["trail"], from+1)
			return nil
		}})
	}
	return history{name: "ledger", old: release(1, "1"), new: next}
}

// reshaped returns two releases whose upgrader does to state what the new one does to a cloud object.
func reshaped(name string, old spec, next attributes, reshape func(cloud.Object)) history {
	old.version = 1
	return history{name: name, old: &old, new: &spec{
		attributes: next, version: 2, compute: old.compute, load: reshape,
		upgraders: []upgrader{{from: 1, prior: old.attributes, upgrade: func(state cloud.Object) error {
			reshape(state)
			return nil
		}}},
	}}
}

// mailbox's upgrader renames the replacing input owner to contact, and the output address to email.
func mailbox() history {
	release := func(input, output string) attributes {
		return named(attributes{input: {ForceNew: true}, output: {Computed: true}})
	}
	return reshaped("mailbox", spec{
		attributes: release("owner", "address"),
		compute:    func(object cloud.Object, key string) { object["address"] = key + "@shop.test" },
	}, release("contact", "email"), func(object cloud.Object) {
		move(object, "owner", "contact")
		move(object, "address", "email")
	})
}

// policy's upgrader renames the map tags to labels, inside a set of blocks that hold sets.
func policy() history {
	release := func(labels string) attributes {
		return named(attributes{"statement": {Kind: adapter.BlockSet, Block: attributes{
			"actions": {Kind: adapter.Set},
			labels:    {Kind: adapter.Map},
			"condition": {Kind: adapter.BlockSet, Block: attributes{
				"max_age": {Kind: adapter.Integer}, "match_values": {Kind: adapter.Map},
			}},
		}}})
	}
	return reshaped("policy", spec{attributes: release("tags")}, release("labels"), func(object cloud.Object) {
		statements, _ := object["statement"].([]any)
		for _, statement := range statements {
			move(statement.(cloud.Object), "tags", "labels")
		}
	})
}

// job is a widget that has timeouts in its __meta, on the SDK.
func job() history { return staged("job", spec{attributes: named(nil), timeouts: true}) }

// cursor is a widget that cannot be read or updated without its private state, on the Plugin Framework.
func cursor() history {
	return staged("cursor", spec{attributes: named(attributes{"description": {}}), private: true})
}

// lease is a widget whose upgrader needs the configured provider.
func lease() history {
	h := staged("lease", spec{attributes: named(nil)})
	h.new.upgraders[0].needsClient = true
	return h
}
