package acme

import (
	"errors"
	"fmt"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// splits lists types whose old release also makes objects that have types of their own in the new one.
func splits() []history {
	return []history{
		shelf(), part("shelf_versioning", "shelf", attributes{"status": {Required: true}}),
		deployment(), stage(),
		site(), part("site_page", "site", attributes{"index": {}}), part("site_policy", "site", attributes{"rule": {}}),
	}
}

// part is a new type that has the ID of its owner. Its Create overwrites an object that exists.
func part(name, owner string, more attributes) history {
	return history{name: name, new: &spec{
		attributes: attributes{owner: {Required: true, ForceNew: true}}.With(more),
		key:        func(object cloud.Object) string { return fmt.Sprint(object[owner]) },
		adopts:     true,
	}}
}

// shelf keeps its input versioning, which a program may leave to a shelf_versioning.
func shelf() history {
	next := spec{attributes: named(attributes{"versioning": {Computed: true, Overridable: true}})}
	old := next
	old.alsoCreate = func(c cloud.Cloud, object cloud.Object, key string) error {
		return c.Create("shelf_versioning", key, cloud.Object{"shelf": key, "status": object["versioning"]})
	}
	return history{name: "shelf", old: &old, new: &next}
}

// deployment loses the input stageName, with which it made a stage.
func deployment() history {
	next := spec{attributes: named(attributes{"api": {Required: true, ForceNew: true}})}
	old := spec{attributes: next.attributes.With(attributes{"stage_name": {}})}
	old.alsoCreate = func(c cloud.Cloud, object cloud.Object, key string) error {
		made := cloud.Object{
			"api": object["api"], "stage_name": object["stage_name"], "deployment": key,
			"password": SecretPrefix + "password", "signing_key": SecretPrefix + "key", "url": SecretPrefix + "url",
		}
		return c.Create("stage", stageKey(made), made)
	}
	return history{name: "deployment", old: &old, new: &next}
}

// stage has one secret by its schema. Only a program can say that its password and its url are secret too.
func stage() history {
	fixed := attribute{Required: true, ForceNew: true}
	return history{name: "stage", new: &spec{key: stageKey, attributes: attributes{
		"api": fixed, "stage_name": fixed, "deployment": {Required: true}, "zone": {ForceNew: true}, "password": {},
		"signing_key": {Computed: true, Sensitive: true}, "url": {Computed: true},
	}}}
}

func stageKey(object cloud.Object) string {
	return fmt.Sprintf("%s/%s", object["api"], object["stage_name"])
}

// site is gone from the new release, where it is a site_page and a site_policy.
func site() history {
	old := spec{attributes: named(attributes{"index": {}, "rule": {}})}
	old.alsoCreate = func(c cloud.Cloud, object cloud.Object, key string) error {
		return errors.Join(
			c.Create("site_page", key, cloud.Object{"site": key, "index": object["index"]}),
			c.Create("site_policy", key, cloud.Object{"site": key, "rule": object["rule"]}),
		)
	}
	return history{name: "site", old: &old}
}
