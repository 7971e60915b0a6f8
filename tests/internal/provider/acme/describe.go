package acme

import (
	"errors"
	"maps"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// describe returns the type under an upstream name, for the SDK that will serve it.
func (b backend) describe(name string, sdk Kind) adapter.Resource {
	r := adapter.Resource{
		Name: name, Attributes: b.attributes, Version: b.version, Importable: true,
		SDKv2:     adapter.SDKv2Options{Timeouts: b.timeouts, Edit: b.sdk},
		Framework: adapter.FrameworkOptions{Private: b.private, Wrap: b.framework},
	}
	r.Create = func(object cloud.Object) (cloud.Object, error) {
		id, err := b.create(object)
		if err != nil {
			return nil, err
		}
		return withID(object, id), b.finish(object)
	}
	r.Read = func(state cloud.Object) (cloud.Object, error) {
		object, err := b.read(b.locate(idOf(state), state))
		if errors.Is(err, cloud.ErrNotFound) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		return withID(object, idOf(state)), nil
	}
	r.Delete = func(state cloud.Object) error { return b.delete(b.locate(idOf(state), state)) }
	if !b.noUpdate {
		r.Update = func(state, object cloud.Object) (cloud.Object, error) {
			id, err := b.update(idOf(state), object)
			if err != nil {
				return nil, err
			}
			if sdk == SDKv2 && !b.recomputes { // the SDK stores the plan itself
				return cloud.Object{"id": id}, b.finish(object)
			}
			return withID(object, id), b.finish(object)
		}
	}
	if sdk == SDKv2 && b.plan != nil {
		r.Plan = b.review
	}
	for _, u := range b.upgraders {
		upgrade := func(state cloud.Object, configured any) error { return b.upgrade(u, state, configured) }
		r.Upgraders = append(r.Upgraders, adapter.Upgrader{From: u.from, Prior: u.prior, Upgrade: upgrade})
	}
	return r
}

func idOf(state cloud.Object) string {
	id, _ := state["id"].(string)
	return id
}

func withID(object cloud.Object, id string) cloud.Object {
	state := maps.Clone(object)
	state["id"] = id
	return state
}
