package acme

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// The old release stores these types with no schema version. With no delta either, SDKv2 takes such state as
// current. The Plugin Framework always takes it as version 0.

// account's upgrader gives it another ID, and makes the flag mustChange a string.
func account() history {
	release := func(flag adapter.Kind) attributes {
		return named(attributes{"must_change": {Kind: flag}, "comment": {}})
	}
	reshape := func(object cloud.Object) {
		if _, isText := object["must_change"].(string); !isText {
			object["must_change"] = fmt.Sprint(object["must_change"] == true)
		}
	}
	return history{name: "account", old: &spec{
		attributes: release(adapter.Boolean), key: idFromName, id: func(cloud.Object) string { return "LOC1" },
	}, new: &spec{
		attributes: release(adapter.Text), version: 1, idPrefix: "org.", load: reshape,
		upgraders: []upgrader{{from: 0, prior: release(adapter.Boolean), upgrade: func(state cloud.Object) error {
			reshape(state)
			state["id"] = fmt.Sprint("org.", state["name"])
			return nil
		}}},
	}}
}

// cache's upgrader turns its ttl from minutes into seconds, so its state fits both versions.
func cache() history {
	all := named(attributes{"ttl": {Kind: adapter.Integer, Computed: true}})
	release := func(version, ttl int) *spec {
		return &spec{
			attributes: all, version: version, noUpdate: true, load: func(object cloud.Object) { object["ttl"] = ttl },
		}
	}
	next := release(1, 300)
	next.upgraders = []upgrader{{from: 0, prior: all, upgrade: func(state cloud.Object) error {
		var minutes int
		_, err := fmt.Sscan(fmt.Sprint(state["ttl"]), &minutes)
		state["ttl"] = 60 * minutes
		return err
	}}}
	return history{name: "cache", old: release(0, 5), new: next}
}

// nonce moves to the Plugin Framework at version 2 with the same shape, and has no upgrader from version 0.
func nonce() history {
	old := spec{
		attributes: named(attributes{"number": {Kind: adapter.Boolean, ForceNew: true}, "result": {Computed: true}}),
		noUpdate:   true,
		compute:    func(object cloud.Object, _ string) { object["result"] = rand.Text() },
		load:       func(object cloud.Object) { object["number"] = object["number"] == true },
	}
	next := old
	next.ported, next.version = true, 2
	next.upgraders = []upgrader{{from: 1, prior: old.attributes, upgrade: func(cloud.Object) error { return nil }}}
	return history{name: "nonce", old: &old, new: &next}
}

// hashedPassword's upgrader adds a salted hash, which stored state has already.
func hashedPassword() history {
	secret := attribute{Computed: true, Sensitive: true}
	salt := func(object cloud.Object) { object["bcrypt_hash"] = SecretPrefix + "hash-" + rand.Text() }
	old := spec{
		attributes: named(attributes{"result": secret, "bcrypt_hash": secret}),
		noUpdate:   true,
		compute: func(object cloud.Object, key string) {
			object["result"] = SecretPrefix + key
			salt(object)
		},
	}
	next := old
	next.ported, next.version = true, 1
	next.framework = func(r *adapter.FrameworkResource) resource.Resource { return stateOnlyResource{r} }
	next.upgraders = []upgrader{{from: 0, prior: old.attributes, upgrade: func(state cloud.Object) error {
		salt(state)
		return nil
	}}}
	return history{name: "hashed_password", old: &old, new: &next}
}

// A stateOnlyResource has nothing to read, like those of the random provider.
type stateOnlyResource struct{ *adapter.FrameworkResource }

func (stateOnlyResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

// login holds a password's hash in a replacing input.
func login() history {
	return unchanging("login", spec{
		attributes: named(attributes{"hash": {ForceNew: true, Sensitive: true}}), noUpdate: true,
	})
}
