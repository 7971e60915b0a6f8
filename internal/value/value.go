// Package value holds what every part of stateshim needs to know about Pulumi property values:
// paths, emptiness and comparison.
package value

import (
	"reflect"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
)

// Sealed is the JSON of a secret's ciphertext. It occurs only in values read from a stack export.
type Sealed string

// Verbatim is the JSON of an asset, archive or resource reference read from a stack export.
type Verbatim string

// Unwrap removes the secret marks directly around v.
func Unwrap(v resource.PropertyValue) (inner resource.PropertyValue, secret bool) {
	for v.IsSecret() {
		v, secret = v.SecretValue().Element, true
	}
	return v, secret
}

// IsUnknown reports whether v itself cannot be looked at during this run.
func IsUnknown(v resource.PropertyValue) bool { return v.IsComputed() || v.IsOutput() }

// IsNull reports whether v is null, secret or not.
func IsNull(v resource.PropertyValue) bool {
	v, _ = Unwrap(v)
	return v.IsNull()
}

// IsEmpty reports whether v is "", [] or {}. Bookkeeping keys do not count as content.
func IsEmpty(v resource.PropertyValue) bool {
	v, _ = Unwrap(v)
	switch v := v.V.(type) {
	case string:
		return v == ""
	case []resource.PropertyValue:
		return len(v) == 0
	case resource.PropertyMap:
		for key := range v {
			if !bridgestate.IsReserved(key) {
				return false
			}
		}
		return true
	}
	return false
}

// IsBlank reports whether v is null or empty.
func IsBlank(v resource.PropertyValue) bool { return IsNull(v) || IsEmpty(v) }

// Map copies v deeply, and passes every value that is not a list, object or secret through leaf.
// The path is valid only during the call.
func Map(
	v resource.PropertyValue, leaf func(resource.PropertyPath, resource.PropertyValue) resource.PropertyValue,
) resource.PropertyValue {
	return mapAt(make(resource.PropertyPath, 0, 8), v, true, leaf)
}

func mapAt(
	path resource.PropertyPath, v resource.PropertyValue, keepSecrets bool,
	leaf func(resource.PropertyPath, resource.PropertyValue) resource.PropertyValue,
) resource.PropertyValue {
	switch inner := v.V.(type) {
	case *resource.Secret:
		element := mapAt(path, inner.Element, keepSecrets, leaf)
		if keepSecrets {
			return resource.MakeSecret(element)
		}
		return element
	case []resource.PropertyValue:
		items := make([]resource.PropertyValue, len(inner))
		for i, item := range inner {
			items[i] = mapAt(append(path, i), item, keepSecrets, leaf)
		}
		return resource.NewProperty(items)
	case resource.PropertyMap:
		fields := make(resource.PropertyMap, len(inner))
		for key, field := range inner {
			fields[key] = mapAt(append(path, string(key)), field, keepSecrets, leaf)
		}
		return resource.NewProperty(fields)
	}
	return leaf(path, v)
}

func same(_ resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue { return v }

// Clone copies m deeply. A nil map stays nil.
func Clone(m resource.PropertyMap) resource.PropertyMap {
	if m == nil {
		return nil
	}
	return Map(resource.NewProperty(m), same).ObjectValue()
}

// Plain copies m deeply, without its secret marks. A nil map stays nil.
func Plain(m resource.PropertyMap) resource.PropertyMap {
	if m == nil {
		return nil
	}
	return mapAt(make(resource.PropertyPath, 0, 8), resource.NewProperty(m), false, same).ObjectValue()
}

// Get returns the value at a path without wildcards, looking through secrets. It is secret if
// anything around it was, and null if there is none.
func Get(m resource.PropertyMap, path resource.PropertyPath) resource.PropertyValue {
	v, secret := resource.NewProperty(m), false
	for i := range path {
		inner, marked := Unwrap(v)
		secret = secret || marked
		v, _ = path[i : i+1].Get(inner)
	}
	if secret && !v.IsSecret() && !v.IsNull() {
		return resource.MakeSecret(v)
	}
	return v
}

// A Leaf is a string and where it is.
type Leaf struct {
	Path resource.PropertyPath
	Text string
}

// Strings lists the strings in m that match, bookkeeping aside, ordered by path.
func Strings(m resource.PropertyMap, match func(string) bool) []Leaf {
	var found []Leaf
	var walk func(resource.PropertyPath, resource.PropertyValue)
	walk = func(path resource.PropertyPath, v resource.PropertyValue) {
		v, _ = Unwrap(v)
		switch v := v.V.(type) {
		case string:
			if match(v) {
				found = append(found, Leaf{slices.Clone(path), v})
			}
		case []resource.PropertyValue:
			for i, item := range v {
				walk(append(path, i), item)
			}
		case resource.PropertyMap:
			for key, field := range v {
				if !bridgestate.IsReserved(key) {
					walk(append(path, string(key)), field)
				}
			}
		}
	}
	walk(make(resource.PropertyPath, 0, 8), resource.NewProperty(m))
	slices.SortFunc(found, func(a, b Leaf) int { return strings.Compare(a.Path.String(), b.Path.String()) })
	return found
}

// Pattern writes path with [*] for every list index.
func Pattern(path resource.PropertyPath) string {
	general := slices.Clone(path)
	for i, step := range general {
		if _, isIndex := step.(int); isIndex {
			general[i] = "*"
		}
	}
	return PathString(general)
}

// PathString writes path as rule files do, with [*] for a wildcard.
func PathString(path resource.PropertyPath) string {
	return strings.ReplaceAll(path.String(), `["*"]`, "[*]")
}

// Identical reports whether a and b are the very same map. Rules and stages return the map that they
// were given when they change nothing, so this tells at once whether anything happened.
func Identical(a, b resource.PropertyMap) bool {
	return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
}

// IsOpaque reports whether v is a kind of value that only a newer Pulumi knows, such as a string that
// is not UTF-8. It is carried as an object, but has no parts.
func IsOpaque(v resource.PropertyValue) bool {
	return v.IsObject() && v.ObjectValue().HasValue(resource.SigKey)
}
