package habits

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// A Tombstone is an object as it was when a resource's Delete removed it.
type Tombstone struct {
	Kind, Key string
	Object    cloud.Object
}

// Tombstones is the log of deleted objects. It lies beside the cloud's calls.
func Tombstones(c cloud.Cloud) cloud.Log[Tombstone] {
	return cloud.Log[Tombstone]{Path: filepath.Join(c.Dir, "tombstones.log")}
}

// A backend is what a type does in one release, whichever SDK serves it. States and inputs leave out
// absent values, and a state has the ID under "id". The cloud's objects are the same in both releases.
type backend struct {
	Type
	release Release
	cloud   cloud.Cloud
}

func (b backend) has(change Change) bool { return b.release == New && b.Change == change }

func (b backend) create(inputs cloud.Object) (cloud.Object, error) {
	object := b.withInputs(cloud.Object{"region": "east"}, inputs)
	key := keyOf(object)
	mark := digest(key)
	object["ip"], object["endpoint"] = "ip-"+mark, "host-"+mark
	object["subnets"] = []any{"a-" + mark, "b-" + mark, "c-" + mark}
	if b.Adopts {
		return b.stateOf(object), b.cloud.Put(b.Name, key, object)
	}
	return b.stateOf(object), b.cloud.Create(b.Name, key, object)
}

// read returns nil if the object is gone.
func (b backend) read(state cloud.Object) (cloud.Object, error) {
	if err := b.validateID(state); err != nil {
		return nil, err
	}
	object, err := b.cloud.Read(b.Name, keyOf(state))
	if errors.Is(err, cloud.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if b.BlanksPassword {
		object["password"] = ""
	}
	return b.stateOf(object), nil
}

// update writes every input. Like many providers it does not read back, so it hides a drifted ip.
func (b backend) update(state, inputs cloud.Object) (cloud.Object, error) {
	oldKey := keyOf(state)
	object, err := b.cloud.Peek(b.Name, oldKey)
	if err := errors.Join(err, b.validateID(state)); err != nil {
		return nil, err
	}
	object = b.withInputs(object, inputs)
	if key := keyOf(object); key == oldKey {
		err = b.cloud.Update(b.Name, key, object)
	} else {
		err = errors.Join(b.cloud.Create(b.Name, key, object), b.cloud.Delete(b.Name, oldKey))
	}
	updated := b.stateOf(object)
	updated["ip"] = state["ip"]
	return updated, err
}

func (b backend) delete(state cloud.Object) error {
	key := keyOf(state)
	object, err := b.cloud.Peek(b.Name, key)
	if err != nil {
		return err
	}
	return errors.Join(Tombstones(b.cloud).Append(Tombstone{b.Name, key, object}), b.cloud.Delete(b.Name, key))
}

// vetSize is the part of Diff that can fail. It passes a size that is absent or unknown.
func (b backend) vetSize(stored, wanted any) error {
	from, _ := stored.(float64)
	if to, _ := wanted.(float64); b.RefusesToShrink && 0 < to && to < from {
		return fmt.Errorf("size cannot shrink from %v to %v", from, to)
	}
	return nil
}

// validateID fails for an ID that was not migrated, or was migrated twice.
func (b backend) validateID(state cloud.Object) error {
	if want := b.idOf(state); b.has(PrefixesID) && state["id"] != want {
		return fmt.Errorf("the ID is %q, and should be %q", state["id"], want)
	}
	return nil
}

func (b backend) idOf(object cloud.Object) string {
	id := field(object, "name")
	switch b.ID {
	case UniqueID:
		id += "-" + digest(keyOf(object))
	case NoneID:
		id = "none"
	case MissingID:
		id = "missing ID"
	}
	if b.has(PrefixesID) {
		return idPrefix + id
	}
	return id
}

// withInputs sets an object's inputs. One that is left out is removed, unless it is computed.
func (b backend) withInputs(object, inputs cloud.Object) cloud.Object {
	for name, a := range b.attributes() {
		if value, given := inputs[name]; isInput(a) && given {
			object[name] = canonical(name, value)
		} else if !a.Computed {
			delete(object, name)
		}
	}
	if owner := field(object, "owner"); owner != "" {
		object["owner"] = strings.TrimPrefix(owner, idPrefix)
	}
	return object
}

// stateOf is an object as this release presents it.
func (b backend) stateOf(object cloud.Object) cloud.Object {
	state := maps.Clone(object)
	state["id"] = b.idOf(object)
	delete(state, "endpoint")
	state[b.Endpoint(b.release)] = object["endpoint"]
	if b.has(AddsURL) {
		state["url"] = URL(field(object, "region"))
	}
	if owner := field(object, "owner"); owner != "" && b.release == New {
		state["owner"] = idPrefix + owner
	}
	return state
}

// keyOf joins the name and the replacing inputs, so a replacement is always another object.
func keyOf(object cloud.Object) string {
	owner := strings.TrimPrefix(field(object, "owner"), idPrefix)
	return strings.Join([]string{field(object, "name"), field(object, "region"), field(object, "anchor"), owner}, "|")
}

// canonical sorts the value of a set.
func canonical(name string, value any) any {
	items, isList := value.([]any)
	if !isList || !slices.Contains(Sets(), name) {
		return value
	}
	byText := func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) }
	return slices.SortedFunc(slices.Values(items), byText)
}

func field(object cloud.Object, name string) string {
	value, _ := object[name].(string)
	return value
}

func digest(key string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(key))) }
