package secrets

import (
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// Follow marks the secrets of before in after, which an upgrader or a Go function has made from before's
// plain values. others are further maps whose secrets it may have seen. No map is changed.
//
// What was secret under a name stays so. A changed value is secret if it has a copy of a secret. If a
// secret is nowhere to be found, it may have been encoded, so every changed value is.
func Follow(before, after resource.PropertyMap, others ...resource.PropertyMap) resource.PropertyMap {
	own := Of(before)
	all := Of(others...)
	maps.Copy(all, own)
	missing := own.filter(func(_ string, k kind) bool { return k != mapKey })
	eachText(resource.NewProperty(after), false, func(piece string, _ kind, _ bool) { delete(missing, piece) })
	tainted := func(v resource.PropertyValue) bool { return len(missing) > 0 && !value.IsBlank(v) || all.ShownIn(v) }

	marked := follow(resource.NewProperty(before), resource.NewProperty(after), all, tainted).ObjectValue()
	// The ID and __meta change in many upgrades, so only a whole secret counts there.
	for _, key := range []resource.PropertyKey{bridgestate.IDKey, bridgestate.MetaKey} {
		old, _ := before[key].V.(string)
		if now, isText := after[key].V.(string); isText {
			marked[key] = after[key]
			if before[key].IsSecret() || all.NewInID(old, now) {
				marked[key] = resource.MakeSecret(after[key])
			}
		}
	}
	if delta, has := after[bridgestate.DeltaKey]; has {
		marked[bridgestate.DeltaKey] = all.markDelta(delta)
	}
	return marked
}

// markDelta marks a delta's "replace" entries, as the bridge does, and the entry of a map with a secret key. No other
// entry holds values.
func (s Set) markDelta(delta resource.PropertyValue) resource.PropertyValue {
	entry, isObject := delta.V.(resource.PropertyMap)
	if !isObject {
		return delta
	}
	if replace, _ := entry["replace"].V.(resource.PropertyMap); replace.HasValue("raw") {
		return resource.MakeSecret(delta)
	}
	body, _ := entry["map"].V.(resource.PropertyMap)
	if elements, _ := body["el"].V.(resource.PropertyMap); s.inNewKey(nil, elements) {
		return resource.MakeSecret(delta)
	}
	marked := make(resource.PropertyMap, len(entry))
	for key, member := range entry {
		marked[key] = s.markDelta(member)
	}
	return resource.NewProperty(marked)
}

// follow walks two values side by side. It keeps the marks of before, and marks what is changed and tainted.
func follow(
	before, after resource.PropertyValue, s Set, tainted func(resource.PropertyValue) bool,
) resource.PropertyValue {
	var fields func(before, after resource.PropertyMap) resource.PropertyValue
	var walk func(before, after resource.PropertyValue) resource.PropertyValue
	fields = func(before, after resource.PropertyMap) resource.PropertyValue {
		marked := make(resource.PropertyMap, len(after))
		for key, field := range after {
			if !bridgestate.IsReserved(key) {
				field = walk(before[key], field)
			}
			marked[key] = field
		}
		return resource.NewProperty(marked)
	}
	walk = func(before, after resource.PropertyValue) resource.PropertyValue {
		switch {
		case after.IsSecret():
			return after
		case before.IsSecret():
			return resource.MakeSecret(after)
		case before.IsObject() && after.IsObject() && !value.IsOpaque(after):
			// A mark covers values only, so a secret in a key needs one around the whole map.
			if s.inNewKey(before.ObjectValue(), after.ObjectValue()) {
				return resource.MakeSecret(after)
			}
			return fields(before.ObjectValue(), after.ObjectValue())
		case before.IsArray() && after.IsArray() && len(before.ArrayValue()) == len(after.ArrayValue()):
			items := make([]resource.PropertyValue, len(after.ArrayValue()))
			for i, item := range after.ArrayValue() {
				items[i] = walk(before.ArrayValue()[i], item)
			}
			return resource.NewProperty(items)
		case before.ContainsSecrets(), !value.Equal(before, after) && tainted(after):
			return resource.MakeSecret(after)
		}
		return after
	}
	return fields(before.ObjectValue(), after.ObjectValue()) // the names of outputs come from the schema
}

func (s Set) inNewKey(before, after resource.PropertyMap) bool {
	for key := range after {
		if _, had := before[key]; !had && !bridgestate.IsReserved(key) && s.reveals(string(key), mapKey) {
			return true
		}
	}
	return false
}
