package acme

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// PrincipalPrefix is what the new release puts before a service principal's ID.
const PrincipalPrefix = "/servicePrincipals/"

const uuidPattern = `[0-9a-f-]{36}`

// UUID returns the identifier that the cloud gives an object with these distinguishing values.
func UUID(values ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, values...))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// principalID returns a validator for the ID of a service principal.
func principalID(prefix string) func(string) error {
	pattern := regexp.MustCompile("^" + prefix + uuidPattern + "$")
	return func(id string) error {
		if !pattern.MatchString(id) {
			return fmt.Errorf("%q is not a service principal ID like %s<uuid>", id, prefix)
		}
		return nil
	}
}

// servicePrincipal's upgrader prefixes the ID, and fails if it runs twice. objectId stays bare.
func servicePrincipal() history {
	old := spec{
		timeouts:   true,
		attributes: named(attributes{"description": {}, "object_id": {Computed: true}}),
		key:        func(principal cloud.Object) string { return UUID(principal["name"]) },
		compute:    func(principal cloud.Object, key string) { principal["object_id"] = key },
	}
	bare := principalID("")
	next := old
	next.idPrefix, next.version = PrincipalPrefix, 1
	next.upgraders = []upgrader{{from: 0, prior: old.attributes, upgrade: func(state cloud.Object) error {
		id := fmt.Sprint(state["id"])
		state["id"] = PrincipalPrefix + id
		return bare(id)
	}}}
	return history{name: "service_principal", old: &old, new: &next}
}

// servicePrincipalPassword holds a principal's ID in a validated, replacing input. It has no
// upgrader and no Update.
func servicePrincipalPassword() history {
	release := func(prefix string) *spec {
		return &spec{
			noUpdate: true,
			attributes: named(attributes{
				"service_principal_id": {Required: true, ForceNew: true, Validate: principalID(prefix)},
				"value":                {Computed: true, Sensitive: true},
			}),
			key:     func(password cloud.Object) string { return UUID(password["name"], password["service_principal_id"]) },
			compute: func(password cloud.Object, key string) { password["value"] = SecretPrefix + UUID(key) },
			load: func(password cloud.Object) {
				id := fmt.Sprint(password["service_principal_id"])
				password["service_principal_id"] = prefix + strings.TrimPrefix(id, PrincipalPrefix)
			},
		}
	}
	return history{name: "service_principal_password", old: release(""), new: release(PrincipalPrefix)}
}

// roleAssignment holds any string in a replacing input that nothing validates.
func roleAssignment() history {
	same := &spec{
		noUpdate:   true,
		attributes: named(attributes{"principal": {Required: true, ForceNew: true}}),
		key:        func(assignment cloud.Object) string { return UUID(assignment["name"], assignment["principal"]) },
	}
	return history{name: "role_assignment", old: same, new: same}
}
