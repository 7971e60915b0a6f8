// Package bridgestate knows what the Terraform bridge stores: its bookkeeping keys, the schema version in
// __meta, its IDs, and how it spells names. It links no Terraform code.
package bridgestate

import "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

// The keys that the bridge adds to state.
const (
	// IDKey is the output that usually holds upstream's ID; see [IDHolder]. The bridge prefers it to a request's ID.
	IDKey = "id"
	// MetaKey is the output that holds [Meta].
	MetaKey = "__meta"
	// DefaultsKey lists, in each object of the inputs, the fields that the bridge filled in.
	DefaultsKey = "__defaults"
	// DeltaKey is the output that says how to rebuild upstream's JSON from the other outputs.
	DeltaKey = "__pulumi_raw_state_delta"
)

// IsReserved reports whether key is bookkeeping, which no program sees. Any other key is data, also
// if it starts with two underscores.
func IsReserved[K ~string](key K) bool {
	return key == MetaKey || key == DefaultsKey || key == DeltaKey
}

// IsBridged reports whether the bridge has left its bookkeeping in a resource's state. Some state
// that it wrote has none.
func IsBridged(inputs, outputs resource.PropertyMap) bool {
	return outputs.HasValue(MetaKey) || outputs.HasValue(DeltaKey) || inputs.HasValue(DefaultsKey)
}

// IsUnlabelled reports whether outputs have neither __meta nor a delta. For a type with upgraders, the bridge
// writes no such state.
func IsUnlabelled(outputs resource.PropertyMap) bool {
	return len(outputs) > 0 && !outputs.HasValue(MetaKey) && !outputs.HasValue(DeltaKey)
}

// DeltaHas reports whether the delta of outputs knows of a top-level attribute, as it does of one that is null.
func DeltaHas(outputs resource.PropertyMap, key resource.PropertyKey) bool {
	_, has := resource.PropertyPath{DeltaKey, "obj", "ps", string(key)}.Get(resource.NewProperty(outputs))
	return has
}
