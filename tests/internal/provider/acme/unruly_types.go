package acme

import (
	"fmt"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// These types give way to others, with no alias. The new type takes over the object of the old one.

// emailProvider was the type email. A tenant has one, whose ID is always mail.
func emailProvider() history {
	s := &spec{
		adopts: true, attributes: attributes{"sender": {Required: true}},
		key: func(cloud.Object) string { return "mail" },
	}
	return history{name: "email_provider", formerly: "email", old: s, new: s}
}

// setting is one part of what the type settings held. Deleting either resets the zone's value.
func setting() history {
	release := func(more attributes) *spec {
		return &spec{
			adopts: true, attributes: more.With(attributes{"zone": {Required: true, ForceNew: true}}),
			key: func(object cloud.Object) string { return fmt.Sprint(object["zone"]) },
		}
	}
	return history{
		name: "setting", formerly: "settings",
		old: release(attributes{"tls": {}}), new: release(named(attributes{"value": {}})),
	}
}
