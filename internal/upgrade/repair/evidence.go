package repair

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// An evidence is one place where a read differs from the state that it was given. An echo of that state is none.
type evidence struct {
	kind kind
	path rule.Path // without wildcards
	read resource.PropertyValue
}

type kind int

const (
	// filled is a property that state lacks.
	filled kind = iota
	// refitted is one whose stored value does not fit, or that an upgrader has erased.
	refitted
	// changed is any other. It may be drift.
	changed
)

// compare lists the evidence in a read of an attempt's state.
func (s *search) compare(a *attempt, read resource.PropertyMap) (found []evidence) {
	stored, misfits := a.Ruled.Outputs, s.shape.misfits(a.Ruled)
	add := func(path rule.Path, before, after resource.PropertyValue) {
		e := evidence{changed, path, after}
		// A misfit inside a map has no place of its own here.
		isMisfit := func(m misfit) bool { return !m.isGone() && rule.Overlap(m.Path, path) }
		if slices.ContainsFunc(misfits, isMisfit) {
			e.kind = refitted
		} else if value.IsNull(before) && s.lacks(stored, path) {
			e.kind = filled
		}
		found = append(found, e)
	}

	var block func(rule.Path, map[string]schema.PropertySpec, resource.PropertyMap, resource.PropertyMap)
	var visit func(rule.Path, schema.TypeSpec, resource.PropertyValue, resource.PropertyValue)
	block = func(path rule.Path, fields map[string]schema.PropertySpec, before, after resource.PropertyMap) {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			key := resource.PropertyKey(name)
			visit(append(slices.Clip(path), name), fields[name].TypeSpec, before[key], after[key])
		}
	}
	visit = func(path rule.Path, t schema.TypeSpec, before, after resource.PropertyValue) {
		x, _ := value.Unwrap(before)
		y, _ := value.Unwrap(after)
		switch fields, isBlock := s.shape.blockAt(t); {
		case value.Equal(x, y):
		case isBlock && t.Items == nil && x.IsObject() && y.IsObject():
			block(path, fields, x.ObjectValue(), y.ObjectValue())
		case isBlock && t.Items != nil && x.IsArray() && y.IsArray() && len(x.ArrayValue()) == len(y.ArrayValue()):
			for i, item := range x.ArrayValue() {
				visit(append(slices.Clip(path), i), *t.Items, item, y.ArrayValue()[i])
			}
		default:
			add(path, before, after)
		}
	}

	fields := map[string]schema.PropertySpec{}
	holder := bridgestate.IDHolder(a.Type, read)
	for key := range read {
		if !bridgestate.IsReserved(key) {
			fields[string(key)] = schema.PropertySpec{}
		}
	}
	maps.Copy(fields, s.shape.resource.Properties)
	delete(fields, string(holder)) // the ID is taken on its own
	for _, key := range s.erased(a) {
		if !value.IsBlank(read[key]) {
			found = append(found, evidence{refitted, rule.Path{string(key)}, read[key]})
			delete(fields, string(key))
		}
	}
	block(nil, fields, stored, read)
	return found
}

// evidenceAt finds what the read has shown at a path, or around it.
func (s *search) evidenceAt(path rule.Path) (e evidence, found bool) {
	for _, e := range s.evidence {
		if rule.Within(path, e.path) {
			return e, true
		}
	}
	return e, false
}
