package export

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Unlink removes the resource's dependencies of every kind on the URNs that are gone. Its parent, its provider and
// its values stay.
func (r *Resource) Unlink(gone func(resource.URN) bool) error {
	isGone := func(v resource.PropertyValue) bool { return v.IsString() && gone(resource.URN(v.StringValue())) }
	without := func(list resource.PropertyValue) resource.PropertyValue {
		if !list.IsArray() {
			return list
		}
		return resource.NewProperty(slices.DeleteFunc(slices.Clone(list.ArrayValue()), isGone))
	}
	return r.Edit(func(fields resource.PropertyMap) error {
		if isGone(fields["deletedWith"]) {
			delete(fields, "deletedWith")
		}
		for _, key := range []resource.PropertyKey{"dependencies", "replaceWith"} {
			if !fields[key].IsArray() {
				continue
			}
			if fields[key] = without(fields[key]); len(fields[key].ArrayValue()) == 0 {
				delete(fields, key)
			}
		}
		if byProperty := fields["propertyDependencies"]; byProperty.IsObject() {
			lists := resource.PropertyMap{}
			for key, list := range byProperty.ObjectValue() {
				lists[key] = without(list)
			}
			fields["propertyDependencies"] = resource.NewProperty(lists)
		}
		return nil
	})
}
