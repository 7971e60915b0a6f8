package habits

import (
	"encoding/json"
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// schemaVersion is the upstream schema version in this release.
func (b backend) schemaVersion() int {
	if b.release == New && b.Change != Unchanged {
		return b.Version + 1
	}
	return b.Version
}

// prior is the type as all earlier schema versions had it.
func (b backend) prior() backend {
	b.release = Old
	return b
}

// upgrade takes state from one schema version to the next. A visible change must not be made twice.
func (b backend) upgrade(from int, state cloud.Object) error {
	if from < b.Version {
		return nil
	}
	switch b.Change {
	case AddsURL:
		if field(state, "url") != "" {
			return errors.New("the upgrader was given state that has a url already")
		}
		state["url"] = URL(field(state, "region"))
	case RenamesEndpoint:
		state["address"] = state["endpoint"]
		delete(state, "endpoint")
	case PrefixesID:
		state["id"] = idPrefix + field(state, "id")
	}
	return nil
}

// Rules returns the rule file for the new release. It is nil for a bridged provider, which has upgraders.
func (p Provider) Rules() ([]byte, error) {
	if p.Kind != Native {
		return nil, nil
	}
	type object = map[string]any
	prefix := func(path string) object {
		return object{"rewrite": object{"path": path, "match": "([^/]+)", "to": idPrefix + "$1"}}
	}
	ruleFor := map[Change]object{
		AddsURL:         {"default": object{"path": "url", "template": URL("{region}")}},
		RenamesEndpoint: {"rename": object{"from": "endpoint", "to": "address"}},
		PrefixesID:      prefix("id"),
	}
	resources := map[tokens.Type]object{}
	for _, t := range p.Types {
		rules := []object{prefix("owner")}
		if t.Change.Visible() {
			rules = append(rules, ruleFor[t.Change])
		}
		resources[t.Token()] = object{"rules": rules}
	}
	return json.Marshal(object{"version": 1, "provider": object{"name": Name, "since": New}, "resources": resources})
}
