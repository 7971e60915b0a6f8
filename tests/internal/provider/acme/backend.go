package acme

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// An Upgrade is one run of an upstream upgrader.
type Upgrade struct {
	Kind, ID string
	From     int
}

// UpgradeLog is the name of the file of [Upgrades].
const UpgradeLog = "upgrades.log"

// Upgrades is the log of upgrader runs. It lies beside the cloud's calls, but is no part of them.
func Upgrades(c cloud.Cloud) cloud.Log[Upgrade] {
	return cloud.Log[Upgrade]{Path: filepath.Join(c.Dir, UpgradeLog)}
}

// A Plan is one question about a change of an existing resource, by the names before and after.
type Plan struct{ From, To string }

// Plans is the log of the plans for types that may refuse one.
func Plans(c cloud.Cloud) cloud.Log[Plan] {
	return cloud.Log[Plan]{Path: filepath.Join(c.Dir, "plans.log")}
}

// A backend is what a resource type does, whichever SDK serves it.
type backend struct {
	*spec
	kind  string
	cloud cloud.Cloud
}

// create stores an object, fills in its computed attributes and returns its ID.
func (b backend) create(object cloud.Object) (string, error) {
	key := fmt.Sprint(object["name"])
	if b.key != nil {
		key = b.key(object)
	}
	if b.compute != nil {
		b.compute(object, key)
	}
	b.reshape(object)
	id := b.idPrefix + key
	if b.id != nil {
		id = b.id(object)
	}
	if b.alsoCreate != nil {
		if err := b.alsoCreate(b.cloud, object, key); err != nil {
			return "", err
		}
	}
	if b.adopts {
		return id, b.cloud.Put(b.kind, key, object)
	}
	return id, b.cloud.Create(b.kind, key, object)
}

// locate returns the ID under which read, update and delete find a resource's object.
func (b backend) locate(id string, state cloud.Object) string {
	if b.id != nil {
		return b.key(state)
	}
	return id
}

func (b backend) read(id string) (cloud.Object, error) {
	key, err := b.parse(id)
	if err != nil {
		return nil, err
	}
	object, err := b.cloud.Read(b.kind, key)
	if err != nil {
		return nil, err
	}
	b.reshape(object)
	if b.hidden != "" {
		object[b.hidden] = ""
	}
	return object, nil
}

// update stores an object, and returns the ID that it has afterwards.
func (b backend) update(id string, object cloud.Object) (string, error) {
	key, err := b.parse(b.locate(id, object))
	if err != nil {
		return "", err
	}
	if b.recomputes {
		b.compute(object, key)
	}
	if name := fmt.Sprint(object["name"]); b.renames && name != key {
		return name, errors.Join(b.cloud.Create(b.kind, name, object), b.cloud.Delete(b.kind, key))
	}
	return id, b.cloud.Update(b.kind, key, object)
}

// finish is the last part of a Create or an Update.
func (b backend) finish(object cloud.Object) error {
	if b.settle == nil {
		return nil
	}
	return b.settle(object)
}

func (b backend) review(before, after cloud.Object) error {
	if idOf(before) == "" {
		return nil
	}
	if err := Plans(b.cloud).Append(Plan{fmt.Sprint(before["name"]), fmt.Sprint(after["name"])}); err != nil {
		return err
	}
	return b.plan(before, after)
}

func (b backend) delete(id string) error {
	if os.Getenv(CrashVariable) != "" {
		os.Exit(1)
	}
	key, err := b.parse(id)
	if err != nil {
		return err
	}
	if b.beforeDelete != nil {
		if err := b.beforeDelete(b.cloud, b.kind, key); err != nil {
			return err
		}
	}
	if err = b.cloud.Delete(b.kind, key); b.adopts && errors.Is(err, cloud.ErrNotFound) {
		return nil
	}
	return err
}

// A client is what configuring the provider gives its resources.
type client struct{}

func (b backend) upgrade(u upgrader, state cloud.Object, configured any) error {
	if u.needsClient && configured != (client{}) {
		return errors.New("the provider is not configured")
	}
	if err := Upgrades(b.cloud).Append(Upgrade{b.kind, fmt.Sprint(state["id"]), u.from}); err != nil {
		return err
	}
	return u.upgrade(state)
}

func (b backend) reshape(object cloud.Object) {
	if b.load != nil {
		b.load(object)
	}
}

func (b backend) parse(id string) (string, error) {
	key, ok := strings.CutPrefix(id, b.idPrefix)
	if !ok {
		return "", fmt.Errorf("ID %q does not start with %s", id, b.idPrefix)
	}
	return key, nil
}
