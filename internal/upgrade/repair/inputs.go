package repair

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// unhash gives an output the stored input of which it is the hash, if the new version wants the value. The hash proves
// that value. While it stays, a provider cannot tell a change, and may update in place what it must replace.
func (s *search) unhash() {
	start := s.best
	if start.failed() || start.Unchanged() || start.take != nil && start.take.Whole || !s.isAged() {
		return
	}
	for _, key := range start.roots() {
		if !value.IsHashOf(s.best.outputs()[key], start.Ruled.Inputs[key]) {
			continue
		}
		a := s.try(s.best.taking(key, start.Ruled.Inputs[key]))
		showsReplacement := a.isEdited(key) && a.replaces(key) && !s.best.replaces(key)
		if !a.failed() && (showsReplacement || a.isBetterThan(s.best)) {
			s.best = a
			s.unhashed = append(s.unhashed, key)
		}
	}
}

// taking is the recipe, with one more output in its take.
func (r recipe) taking(key resource.PropertyKey, v resource.PropertyValue) recipe {
	var take migrator.Take
	if r.take != nil {
		take = *r.take
	}
	take.Read.Outputs = take.Read.Outputs.Copy()
	take.Read.Outputs[key] = v
	take.Paths = append(slices.Clip(take.Paths), rule.Path{string(key)})
	r.take = &take
	return r
}

// withoutOldMarkers removes the empty lists of defaults that checked inputs no longer have. Old bridges put one into
// every map, where a new one takes it for an entry and fails in Read.
func withoutOldMarkers(inputs, checked resource.PropertyMap) (cleaned resource.PropertyMap, removed bool) {
	var clean func(v, counterpart resource.PropertyValue)
	clean = func(v, counterpart resource.PropertyValue) {
		v, _ = value.Unwrap(v)
		counterpart, _ = value.Unwrap(counterpart)
		switch inner := v.V.(type) {
		case []resource.PropertyValue:
			for i, item := range inner {
				other, _ := resource.PropertyPath{i}.Get(counterpart)
				clean(item, other)
			}
		case resource.PropertyMap:
			others, _ := counterpart.V.(resource.PropertyMap)
			if value.IsEmpty(inner[bridgestate.DefaultsKey]) && !others.HasValue(bridgestate.DefaultsKey) {
				delete(inner, bridgestate.DefaultsKey)
				removed = true
			}
			for key, field := range inner {
				clean(field, others[key])
			}
		}
	}
	cleaned = value.Clone(inputs)
	for key, v := range cleaned {
		clean(v, checked[key])
	}
	return cleaned, removed
}
