package bridge

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// isCurrent reports whether outputs at the current version can go to the bridge as they are.
func (res *upstream) isCurrent(outputs resource.PropertyMap) bool {
	delta, hasDelta := outputs[bridgestate.DeltaKey]
	return res.shape.fitsFields(outputs, notUpstream(outputs)) &&
		(!hasDelta || deltaFits(delta, resource.NewProperty(outputs)))
}

// notUpstream matches the outputs that upstream's schema is not expected to have.
func notUpstream(outputs resource.PropertyMap) func(resource.PropertyKey) bool {
	return func(key resource.PropertyKey) bool {
		if key == bridgestate.IDKey {
			return outputs[key].IsString()
		}
		ignoredPath := resource.PropertyPath{bridgestate.DeltaKey, "obj", "ignored"}
		ignored, _ := value.Get(outputs, ignoredPath).V.([]resource.PropertyValue)
		return slices.ContainsFunc(ignored, resource.NewProperty(string(key)).DeepEquals)
	}
}

// deltaFits is true if the bridge is sure to rebuild upstream's JSON from v and its raw state delta. The bridge
// panics if it cannot. Trying costs too much for every current resource (see BenchmarkDeltaFits), so the caller
// tries only when this is false.
func deltaFits(delta, v resource.PropertyValue) bool {
	entries, isObject := delta.V.(resource.PropertyMap)
	if !isObject && !delta.IsNull() || len(entries) > 1 {
		return false
	}
	for kind, entry := range entries {
		body, isObject := entry.V.(resource.PropertyMap)
		return isObject && entryFits(kind, body, v)
	}
	switch content := v.V.(type) {
	case []resource.PropertyValue:
		return !slices.ContainsFunc(content, func(item resource.PropertyValue) bool { return !deltaFits(delta, item) })
	case nil, string, float64, bool:
		return true
	}
	return false
}

func entryFits(kind resource.PropertyKey, body resource.PropertyMap, v resource.PropertyValue) bool {
	// only returns the one field that the body may have.
	only := func(key resource.PropertyKey) (resource.PropertyValue, bool) {
		field, has := body[key]
		return field, len(body) == 0 || has && len(body) == 1
	}
	switch kind {
	case "replace":
		_, ok := only("raw")
		return ok
	case "num":
		text, _ := v.V.(string)
		_, err := strconv.ParseFloat(text, 64)
		return err == nil && json.Valid([]byte(text))
	case "asset":
		number, _ := body["kind"].V.(float64)
		stored := tfbridge.AssetTranslationKind(number)
		return v.IsAsset() && (stored == tfbridge.FileAsset || stored == tfbridge.BytesAsset) ||
			v.IsArchive() && (stored == tfbridge.FileArchive || stored == tfbridge.BytesArchive)
	case "plu":
		inner, ok := only("i")
		return ok && deltaFits(inner, v)
	case "map", "arr":
		elements, ok := only("el")
		return ok && v.IsObject() == (kind == "map") && elementsFit(elements, v)
	case "obj":
		return v.IsObject() && fieldsFit(body, v.ObjectValue())
	}
	return false
}

func elementsFit(elements, v resource.PropertyValue) bool {
	deltas, isObject := elements.V.(resource.PropertyMap)
	used := 0
	fits := func(key resource.PropertyKey, item resource.PropertyValue) bool {
		delta, has := deltas[key]
		if has {
			used++
		}
		return deltaFits(delta, item)
	}
	switch content := v.V.(type) {
	case resource.PropertyMap:
		for key, item := range content {
			if !fits(key, item) {
				return false
			}
		}
	case []resource.PropertyValue:
		for i, item := range content {
			if !fits(resource.PropertyKey(strconv.Itoa(i)), item) {
				return false
			}
		}
	default:
		return false
	}
	return used == len(deltas) && (isObject || elements.IsNull())
}

func fieldsFit(body, fields resource.PropertyMap) bool {
	ignored, _ := body["ignored"].V.([]resource.PropertyValue)
	renamed, _ := body["renamed"].V.(resource.PropertyMap)
	deltas, _ := body["ps"].V.(resource.PropertyMap)
	if len(body) != min(len(ignored), 1)+min(len(renamed), 1)+min(len(deltas), 1) ||
		slices.ContainsFunc(ignored, func(name resource.PropertyValue) bool { return !name.IsString() }) {
		return false
	}
	for _, name := range renamed {
		if !name.IsString() {
			return false
		}
	}
	for key, delta := range deltas {
		if !deltaFits(delta, fields[key]) {
			return false
		}
	}
	for key, field := range fields {
		_, described := deltas[key]
		if !described && !bridgestate.IsReserved(key) && !deltaFits(resource.NewNullProperty(), field) &&
			!slices.ContainsFunc(ignored, resource.NewProperty(string(key)).DeepEquals) {
			return false
		}
	}
	return true
}
