package bridgestate

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// IDHolder is the output that holds upstream's ID; empty if there is none. That is `id`, unless a program may give
// upstream's attribute a value. The bridge then names it after the type, as the dynamic bridge does for every
// SDKv2 resource. A type can go from one to the other.
func IDHolder(token tokens.Type, outputs resource.PropertyMap) resource.PropertyKey {
	if outputs.HasValue(IDKey) {
		return IDKey
	}
	if !outputs.HasValue(DeltaKey) {
		return holderByName(token, outputs)
	}
	renamed, _ := resource.PropertyPath{DeltaKey, "obj", "renamed"}.Get(resource.NewProperty(outputs))
	names, _ := renamed.V.(resource.PropertyMap)
	for key, upstream := range names {
		if upstream.V == IDKey {
			return key
		}
	}
	return ""
}

// holderByName follows the bridge, which takes the first of some names that upstream has left free. So the holder is
// the last of those that are there without a gap.
func holderByName(token tokens.Type, outputs resource.PropertyMap) (holder resource.PropertyKey) {
	parts := strings.Split(string(token), ":")
	pkg, name := parts[0], parts[len(parts)-1]
	if name == "" {
		return ""
	}
	for _, candidate := range []string{strings.ToLower(name[:1]) + name[1:], pkg + name, "resource", pkg} {
		key := resource.PropertyKey(candidate + "Id")
		if _, taken := outputs[key]; !taken {
			break
		}
		holder = key
	}
	return holder
}

// IDOf returns upstream's ID in the outputs of a bridged resource; empty if they have none.
func IDOf(token tokens.Type, outputs resource.PropertyMap) string {
	return textOf(outputs[IDHolder(token, outputs)])
}

// IDIn returns the output `id`; empty if there is none.
func IDIn(outputs resource.PropertyMap) string { return textOf(outputs[IDKey]) }

func textOf(v resource.PropertyValue) string {
	for v.IsSecret() {
		v = v.SecretValue().Element
	}
	text, _ := v.V.(string)
	return text
}

// IsPlaceholder reports whether id is one that providers give to every resource that has none. The Plugin Framework
// bridge puts the word `id` into such outputs, and prints a null for the ID.
func IsPlaceholder(id string) bool {
	return slices.Contains([]string{"", "missing ID", "none", IDKey, "{<nil>}"}, id)
}
