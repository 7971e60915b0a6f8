package checks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// Not every input of a generated state is made up. Adjust chooses some, and rules give others.

// rejectsChosen reports whether a rejection is about such a value, and not about a made-up one beside it.
func (t *trial) rejectsChosen(f *Finding) bool {
	at := f.place()
	if len(at) == 0 || t.wantsAnother(f) {
		return false
	}
	other, err := t.migratedInputs(t.stored.withOtherMadeUpInputs())
	if err != nil {
		return false
	}
	hasChosen, hasMadeUp, quotesChosen := false, false, false
	value.Map(value.Get(t.program, at), func(inner rule.Path, v resource.PropertyValue) resource.PropertyValue {
		isChosen := value.Equal(value.Get(other, slices.Concat(at, inner)), v)
		if !value.IsBlank(v) {
			hasChosen, hasMadeUp = hasChosen || isChosen, hasMadeUp || !isChosen
			isQuoted := v.IsString() && strings.Contains(f.Problem, `"`+v.StringValue()+`"`)
			quotesChosen = quotesChosen || isChosen && isQuoted
		}
		return v
	})
	return (hasChosen && !hasMadeUp || quotesChosen) && t.isRejectedAlone(f)
}

// withOtherMadeUpInputs changes each input that Adjust has left alone.
func (s Stored) withOtherMadeUpInputs() resource.PropertyMap {
	vary := func(path rule.Path, v resource.PropertyValue) resource.PropertyValue {
		if slices.Contains(s.adjusted, rule.Root(path)) && !value.Equal(value.Get(s.unadjusted, path), v) {
			return v
		}
		if other := otherValue(path, v); !v.IsString() || !other.DeepEquals(v) {
			return other
		}
		return resource.NewProperty(v.StringValue() + "0") // it has no digit or small letter
	}
	return value.Map(resource.NewProperty(s.Inputs), vary).ObjectValue()
}

var quotedNames = regexp.MustCompile("`[^`]*`|\"[^\"]*\"")

// wantsAnother reports whether a rejection names an input that the program lacks.
func (t *trial) wantsAnother(f *Finding) bool {
	for _, quoted := range quotedNames.FindAllString(f.Problem, -1) {
		words := word.FindAllString(quoted, -1)
		for name := range t.schema.InputProperties {
			isNamed := slices.Contains(words, name) || slices.Contains(words, bridgestate.Snake(name))
			if isNamed && !t.program.HasValue(resource.PropertyKey(name)) {
				return true
			}
		}
	}
	return false
}

// isRejectedAlone reports whether a rejection stays without the other optional inputs, which may exclude this one.
func (t *trial) isRejectedAlone(f *Finding) bool {
	program := t.program.Copy()
	for key := range program {
		if string(key) != f.Path && !slices.Contains(t.schema.RequiredInputs, string(key)) {
			delete(program, key)
		}
	}
	_, rejections := t.check(t.newProcess(), t.stored.Inputs, program)
	return slices.ContainsFunc(rejections, func(r rejection) bool { return f.repeats(r.finding()) })
}
