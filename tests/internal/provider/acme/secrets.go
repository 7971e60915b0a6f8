package acme

import "github.com/stateshim/stateshim/tests/internal/cloud"

// These types move values that only the program marks as secret, so the schema cannot restore a
// lost mark.

// SecretPrefix starts every credential that the cloud makes, so that a test can search for leaks.
const SecretPrefix = "hush-"

// apiKey's upgrader renames the output token to accessToken.
func apiKey() history {
	release := func(output string) *spec {
		return &spec{
			attributes: named(attributes{"description": {}, output: {Computed: true}}),
			compute:    func(object cloud.Object, key string) { object[output] = SecretPrefix + "token-" + key },
			load:       func(object cloud.Object) { move(object, "token", output) },
		}
	}
	old, next := release("token"), release("access_token")
	next.version = 1
	next.upgraders = []upgrader{{from: 0, prior: old.attributes, upgrade: func(state cloud.Object) error {
		move(state, "token", "access_token")
		return nil
	}}}
	return history{name: "api_key", old: old, new: next}
}

// database renames an input and an output with no upgrader, so it needs its rules.
func database() history {
	release := func(input, output string) *spec {
		return &spec{
			attributes: named(attributes{input: {}, output: {Computed: true}}),
			compute:    func(object cloud.Object, key string) { object[output] = SecretPrefix + "dsn-" + key },
			load: func(object cloud.Object) {
				move(object, "password", input)
				move(object, "dsn", output)
			},
		}
	}
	return history{name: "database", old: release("password", "dsn"), new: release("admin_password", "connection_string")}
}
