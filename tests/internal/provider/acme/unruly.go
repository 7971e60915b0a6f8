package acme

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// unruly lists the types that [Plugin.Unruly] adds. This file has those that are alike in both releases.
func unruly() []history {
	return []history{
		repository(), keyPair(), pool(), randomPassword(), badge(),
		vpc(), server(), endpoint(), relic(), webhook(), role(), keyring(), meter(),
		vault(), emailProvider(), setting(), signingRequest(), mendedPrincipal(),
	}
}

func unchanging(name string, s spec) history { return history{name: name, old: &s, new: &s} }

// idFromName gives objects in different places the same ID.
func idFromName(object cloud.Object) string { return fmt.Sprint(object["name"]) }

// repository is renamed in place. Its ID and its url follow the name, though no plan says so.
func repository() history {
	return unchanging("repository", spec{
		attributes: attributes{"name": {Required: true}, "url": {Computed: true}},
		compute:    func(object cloud.Object, _ string) { object["url"] = fmt.Sprint("git.test/", object["name"]) },
		habits:     habits{renames: true, recomputes: true},
	})
}

// keyPair has its name for an ID in every region. The region is east unless the program gives one.
func keyPair() history {
	return unchanging("key_pair", spec{
		attributes: named(attributes{"region": {Computed: true, Overridable: true, ForceNew: true}}),
		noUpdate:   true,
		id:         idFromName,
		key: func(object cloud.Object) string {
			if object["region"] == nil {
				object["region"] = "east"
			}
			return fmt.Sprintf("%s:%s", object["region"], object["name"])
		},
	})
}

// pool has its name for an ID in every zone, and its plan refuses to shrink it. Its Delete reads it, and
// then waits for the call in deleteAfter, which lets a test make two steps overlap.
func pool() history {
	return unchanging("pool", spec{
		attributes: named(attributes{
			"zone": {Required: true, ForceNew: true}, "size": {Kind: adapter.Integer}, "delete_after": {},
		}),
		id:  idFromName,
		key: func(object cloud.Object) string { return fmt.Sprintf("%s:%s", object["zone"], object["name"]) },
		habits: habits{
			plan: func(before, after cloud.Object) error {
				if after["size"].(int) < before["size"].(int) {
					return errors.New("a pool cannot shrink")
				}
				return nil
			},
			beforeDelete: awaitCall,
		},
	})
}

// awaitCall gives up without an error, and leaves it to the order of the calls to show that.
func awaitCall(c cloud.Cloud, kind, key string) error {
	const patience, pause = 10 * time.Second, 10 * time.Millisecond
	object, err := c.Read(kind, key)
	if err != nil || object["delete_after"] == nil {
		return err
	}
	awaited := func(call cloud.Call) bool { return call.String() == object["delete_after"] }
	for start := time.Now(); time.Since(start) < patience; time.Sleep(pause) {
		if calls, err := c.Calls().Since(0); err != nil || slices.ContainsFunc(calls, awaited) {
			return err
		}
	}
	return nil
}

// randomPassword has the ID none, and every Create makes another.
func randomPassword() history {
	return unchanging("random_password", spec{
		attributes: attributes{"length": {Kind: adapter.Integer, ForceNew: true}, "serial": {Computed: true}},
		noUpdate:   true,
		id:         func(cloud.Object) string { return "none" },
		key: func(object cloud.Object) string {
			if object["serial"] == nil {
				object["serial"] = rand.Text()
			}
			return fmt.Sprint(object["serial"])
		},
	})
}

// Unstable is a note that makes a Create or an Update fail after it has written the object.
const Unstable = "unstable"

func failIfUnstable(object cloud.Object) error {
	if object["note"] == Unstable {
		return errors.New("the object never became ready")
	}
	return nil
}

// badge has a Create that adopts, and can then fail.
func badge() history {
	return unchanging("badge", spec{
		attributes: named(attributes{"note": {}}), adopts: true, habits: habits{settle: failIfUnstable},
	})
}
