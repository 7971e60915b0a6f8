package acme

import (
	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// These types gain an attribute that old state needs a value for.

// gaining returns two releases, of which the new one has more attributes.
func gaining(name string, old spec, more attributes) history {
	next := old
	next.attributes = old.attributes.With(more)
	return history{name: name, old: &old, new: &next}
}

// disk gains a replacing input with a default.
func disk() history {
	return gaining("disk", spec{attributes: named(attributes{"size": {Kind: adapter.Integer}})},
		attributes{"erase_signature": {Kind: adapter.Boolean, ForceNew: true, Default: false}})
}

// passphrase gains a replacing twin of its input number, beside a secret that must not be made again.
func passphrase() history {
	flag := attribute{Kind: adapter.Boolean, ForceNew: true, Default: true}
	return gaining("passphrase", spec{
		attributes: named(attributes{"number": flag, "result": {Computed: true, Sensitive: true}}),
		noUpdate:   true,
		compute:    func(object cloud.Object, key string) { object["result"] = SecretPrefix + key },
	}, attributes{"numeric": flag})
}

// firewall gains a map that programs index.
func firewall() history {
	h := gaining("firewall", spec{attributes: named(attributes{"description": {}})},
		attributes{"labels": {Kind: adapter.Map, Computed: true}})
	h.new.load = func(object cloud.Object) { object["labels"] = cloud.Object{} }
	return h
}
