// Package replacement says why a resource would be replaced, in the words that all commands share.
package replacement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

// The causes that a provider's Diff does not give. Each follows "would be replaced: ".
const (
	ProviderChanges = "its provider's config changes"
	Tainted         = "it is tainted"
	Begun           = "an earlier update began that"
	AnotherObject   = "the program imports or reads another object in its place"
	TriggerChanges  = "its replacement trigger changes"
	OnChanges       = "it has replaceOnChanges"
)

// OfProvider is said of a provider resource, before the keys that replace it.
const OfProvider = "would be replaced, and all its resources with it: its config changes in "

// KeepStoredValue is the fix for a change that the provider has made.
const KeepStoredValue = "Give the stored value in the program, or declare a rule that migrates it."

// Sides are what a Diff compares, with their secret marks.
type Sides struct {
	// Inputs and Outputs are the stored ones, migrated.
	Inputs, Outputs resource.PropertyMap
	// Program is the inputs that the program gives, and News what Check has made of them.
	Program, News resource.PropertyMap
}

// Describe says, for each path of a diff, what is on each side and who changed it. It shows no value.
func (s Sides) Describe(keys []string) (lines []string, byProvider bool) {
	paths := map[string]resource.PropertyPath{}
	for _, key := range keys {
		if path, err := resource.ParsePropertyPath(key); err == nil && len(path) > 0 {
			paths[key] = shownPath(path, s.Inputs, s.Outputs, s.Program, s.News)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(paths)) {
		path := paths[key]
		isOuter := func(other resource.PropertyPath) bool { return len(other) > len(path) && path.Contains(other) }
		if slices.ContainsFunc(slices.Collect(maps.Values(paths)), isOuter) {
			continue
		}
		line, isProviders := s.describe(path)
		lines = append(lines, line)
		byProvider = byProvider || isProviders
	}
	return slices.Compact(lines), byProvider
}

func (s Sides) describe(path resource.PropertyPath) (line string, byProvider bool) {
	name := value.PathString(path)
	who := "your program has not changed it, so the provider has"
	switch author := s.AuthorOf(path); {
	case author == Unknown:
		return name + " is not known yet.", false
	case author == Drift:
		return "Your program has not changed " + name + ", but state has another value from the cloud.", true
	case author == Program && value.IsNull(value.Get(s.Inputs, path)) && s.hasUnplacedInput():
		who = "your program or the provider has renamed something"
	case author == Program:
		return "Your program changed " + name + ".", false
	}
	stored := cmp.Or(kindAt(s.Outputs, path), kindAt(s.Inputs, path), "absent")
	wanted := cmp.Or(kindAt(s.News, path), "absent")
	if stored == wanted && stored == "absent" {
		who = "the provider now has a default for it"
	} else if stored == wanted {
		wanted += " with another value"
	}
	return fmt.Sprintf("%s is %s in state and %s in the inputs; %s.", name, stored, wanted, who), true
}

// hasUnplacedInput reports whether a stored input is gone from the program.
func (s Sides) hasUnplacedInput() bool {
	return slices.ContainsFunc(value.ChangedKeys(s.Inputs, s.News), func(key resource.PropertyKey) bool {
		return value.IsNull(s.News[key])
	})
}

// shownPath ends at the first secret, whose keys are secret too.
func shownPath(path resource.PropertyPath, sides ...resource.PropertyMap) resource.PropertyPath {
	for i := range path {
		for _, side := range sides {
			if value.Get(side, path[:i+1]).IsSecret() {
				return path[:i+1]
			}
		}
	}
	return path
}

// kindAt names the kind of the value at a path; it is empty if there is none.
func kindAt(m resource.PropertyMap, path resource.PropertyPath) string {
	v, present := path.Get(resource.NewProperty(value.Plain(m)))
	switch {
	case !present:
		return ""
	case v.IsNull():
		return "null"
	case value.IsUnknown(v):
		return "unknown"
	case v.IsArray() && !value.IsEmpty(v):
		return fmt.Sprintf("a list of %d", len(v.ArrayValue()))
	case value.IsEmpty(v):
		return "an empty " + value.TypeOf(v)
	case v.IsObject():
		return "an object"
	}
	return "a " + cmp.Or(value.TypeOf(v), "file or reference")
}
