package secrets

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// An Exit is what is known about a resource's secrets when its state leaves for the engine.
// The zero value knows of none.
type Exit struct {
	// Stored is the state as the engine has it, and Sent is the same as the provider got it.
	Stored, Sent resource.PropertyMap
	// OldInputs and NewInputs are those of an update.
	OldInputs, NewInputs resource.PropertyMap
	// Like has secret marks to copy by property name. It is for state that did not come through the adapter, as in
	// a state-only update.
	Like resource.PropertyMap
	// Upgraded means that the provider ran upgraders inside the call.
	Upgraded bool
	// MayHaveMoved reports whether an output may have got its mark from a migration in an earlier run.
	// The program may then still list its old name in additionalSecretOutputs. Nil means never.
	MayHaveMoved func(resource.PropertyKey) bool
}

// Protect adds to state the secret marks that the engine would miss. With no secret, it returns state itself.
func (e Exit) Protect(state resource.PropertyMap) resource.PropertyMap {
	sources := []resource.PropertyMap{e.Sent, e.OldInputs, e.NewInputs, e.Like}
	if state == nil || !slices.ContainsFunc(sources, resource.PropertyMap.ContainsSecrets) {
		return state
	}
	state = markByName(state, e.Like)
	if e.Upgraded {
		state = Follow(e.Sent, state, e.OldInputs, e.NewInputs)
	}
	state = markRenamed(state, e.Sent)
	e.keepMoved(state)
	e.markCopiesOfNewSecrets(state)
	return state
}

// markByName gives a copy of state the marks that the engine would: by name, through objects only.
func markByName(state, inputs resource.PropertyMap) resource.PropertyMap {
	state = state.Copy()
	for key, v := range state {
		if v.IsObject() && inputs[key].IsObject() && !value.IsOpaque(v) {
			state[key] = resource.NewProperty(markByName(v.ObjectValue(), inputs[key].ObjectValue()))
		} else if inputs[key].ContainsSecrets() {
			state[key] = mark(v)
		}
	}
	return state
}

func mark(v resource.PropertyValue) resource.PropertyValue {
	if v.IsSecret() {
		return v
	}
	return resource.MakeSecret(v)
}

// markRenamed marks, in a copy of state, each value that has a new name and holds a secret whose name is gone.
func markRenamed(state, sent resource.PropertyMap) resource.PropertyMap {
	gone := resource.PropertyMap{}
	for key, v := range sent {
		if value.IsBlank(state[key]) && !bridgestate.IsReserved(key) && v.ContainsSecrets() {
			gone[key] = v
		}
	}
	return markUnderNewNames(state, sent, gone)
}

func markUnderNewNames(state, sent, gone resource.PropertyMap) resource.PropertyMap {
	state = state.Copy()
	for key, v := range state {
		switch {
		case key == bridgestate.IDKey || bridgestate.IsReserved(key) || v.IsSecret():
		case v.IsObject() && sent[key].IsObject() && !value.IsOpaque(v):
			inner := sent[key].ObjectValue()
			state[key] = resource.NewProperty(markUnderNewNames(markRenamed(v.ObjectValue(), inner), inner, gone))
		case value.IsBlank(sent[key]) && !value.IsBlank(v):
			state[key] = inherit(key, v, gone)
		}
	}
	return state
}

// inherit marks v if it is one of the values that are gone, or has a copy of one's secrets. A boolean
// is too common to count, except between the singular and the plural of one name.
func inherit(name resource.PropertyKey, v resource.PropertyValue, gone resource.PropertyMap) resource.PropertyValue {
	for _, was := range gone.StableKeys() {
		original := gone[was]
		related := bridgestate.IsPluralOf(string(name), string(was)) ||
			bridgestate.IsPluralOf(string(was), string(name))
		switch {
		case value.Equal(v, original):
			v = keepMarks(original, v)
		case Set{}.add(original).Values().ShownIn(v), related && Exposes(v, original):
			return mark(v)
		}
	}
	return v
}

// keepMoved keeps the marks that migrating has put on outputs. A mark that came from an input follows
// that input instead, so that removing it there works.
func (e Exit) keepMoved(state resource.PropertyMap) {
	for key, old := range e.Sent {
		v, present := state[key]
		if !present || bridgestate.IsReserved(key) || !old.ContainsSecrets() {
			continue
		}
		input := e.OldInputs[key]
		fromInput := input.ContainsSecrets() && len(Set{}.add(old).Values().without(Set{}.add(input))) == 0
		_, stillGiven := e.NewInputs[key]
		if fromInput && (stillGiven || value.IsBlank(v)) {
			continue
		}
		movedNow := !e.Stored[key].ContainsSecrets() || Exposes(e.Stored[key], old)
		if movedNow || e.MayHaveMoved != nil && e.MayHaveMoved(key) {
			state[key] = keepMarks(old, v)
		}
	}
}

// keepMarks returns after with the marks that before has in the same places, and on any changed value
// that has a copy of one of those secrets.
func keepMarks(before, after resource.PropertyValue) resource.PropertyValue {
	s := Set{}.add(before).Values()
	whole := func(v resource.PropertyValue) resource.PropertyValue {
		return resource.NewProperty(resource.PropertyMap{"v": v})
	}
	return follow(whole(markChangedLists(before, after)), whole(after), s, s.ShownIn).ObjectValue()["v"]
}

// markChangedLists makes a list of before wholly secret if it holds a secret, and after has it changed
// and with no marks. It may be in another order, with a new secret.
func markChangedLists(before, after resource.PropertyValue) resource.PropertyValue {
	switch {
	case before.IsObject() && after.IsObject():
		fields := before.ObjectValue().Copy()
		for key, field := range fields {
			fields[key] = markChangedLists(field, after.ObjectValue()[key])
		}
		return resource.NewProperty(fields)
	case before.IsArray() && before.ContainsSecrets() && !after.ContainsSecrets() && !value.Equal(before, after):
		return resource.MakeSecret(before)
	}
	return before
}

// markCopiesOfNewSecrets covers an input that has become secret in this very run. It was still plain
// when migrating copied it.
func (e Exit) markCopiesOfNewSecrets(state resource.PropertyMap) {
	fresh := Of(e.NewInputs).Values().without(Of(e.Stored))
	if len(fresh) == 0 {
		return
	}
	for _, key := range value.ChangedKeys(e.Stored, e.Sent) {
		if key != bridgestate.IDKey && fresh.ShownIn(state[key]) {
			state[key] = mark(state[key])
		}
	}
}
