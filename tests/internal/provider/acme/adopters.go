package acme

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// adopters are the types for the delete guard, alike in both releases. All but ticket have a Create
// that takes over an existing object.
func adopters() []history {
	fixed := attribute{Required: true, ForceNew: true}
	joined := func(first, second string) func(cloud.Object) string {
		return func(object cloud.Object) string { return fmt.Sprintf("%s:%s", object[first], object[second]) }
	}
	steady := func(name string, s spec) history { return history{name: name, old: &s, new: &s} }
	return []history{
		steady("label", spec{
			adopts: true, attributes: named(attributes{"repository": fixed, "color": {}}), key: joined("repository", "name"),
		}),
		// A variable and a secret with one name have equal IDs.
		steady("variable", spec{adopts: true, attributes: named(attributes{"value": {}})}),
		steady("secret", spec{adopts: true, attributes: named(attributes{"value": {Sensitive: true}})}),
		// Every Create makes a new ID for the same pair.
		steady("attachment", spec{
			adopts: true, noUpdate: true, attributes: attributes{"role": fixed, "policy": fixed}, key: joined("role", "policy"),
			id: func(object cloud.Object) string { return joined("role", "policy")(object) + "-" + rand.Text() },
		}),
		// The ID keeps the letter case that the cloud ignores.
		steady("membership", spec{
			adopts: true, noUpdate: true, attributes: attributes{"user": fixed},
			key: func(object cloud.Object) string { return strings.ToLower(fmt.Sprint(object["user"])) },
			id:  func(object cloud.Object) string { return fmt.Sprint(object["user"]) },
		}),
		// Another level forces a replacement, which is the same object.
		steady("protection", spec{adopts: true, noUpdate: true, attributes: named(attributes{"level": fixed})}),
		// Every Create makes a new object, and all have the bridge's placeholder ID.
		steady("ticket", spec{
			noUpdate: true, attributes: named(attributes{"serial": {Computed: true}}),
			key: func(object cloud.Object) string {
				if object["serial"] == nil {
					object["serial"] = rand.Text()
				}
				return joined("name", "serial")(object)
			},
			id: func(cloud.Object) string { return tfbridge.MissingIDPlaceholder },
		}),
	}
}
