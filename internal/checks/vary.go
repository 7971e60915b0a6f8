package checks

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// varied makes a second state: the first with another name and other values, wherever it stays alike.
func (s Stored) varied(isAlike func(Stored) bool) Stored {
	renamed := s
	renamed.URN = resource.NewURN("other-"+s.URN.Stack(), "other-"+s.URN.Project(), "", s.URN.Type(),
		"other-"+otherText(s.URN.Name()))
	if isAlike(renamed) {
		s = renamed
	}
	withOtherID := s.withOther(bridgestate.IDKey)
	if withOtherID.ID = resource.ID(otherText(string(s.ID))); isAlike(withOtherID) {
		s = withOtherID
	}
	keys := slices.Concat(s.Inputs.StableKeys(), s.Outputs.StableKeys())
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if key == bridgestate.IDKey || bridgestate.IsReserved(key) {
			continue
		}
		if other := s.withOther(key); isAlike(other) {
			s = other
		}
	}
	return s
}

// withOther changes the values under a key, in the same way in the inputs and the outputs.
func (s Stored) withOther(key resource.PropertyKey) Stored {
	s.Inputs, s.Outputs = maps.Clone(s.Inputs), maps.Clone(s.Outputs)
	for _, m := range []resource.PropertyMap{s.Inputs, s.Outputs} {
		if m.HasValue(key) {
			m[key] = value.Map(m[key], otherValue)
		}
	}
	return s
}

func otherValue(path resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue {
	if slices.Contains(path, any(bridgestate.DefaultsKey)) {
		return v
	}
	switch inner := v.V.(type) {
	case bool:
		return resource.NewProperty(!inner)
	case float64:
		return resource.NewProperty(inner + 1)
	case string:
		if inner == "true" || inner == "false" {
			return resource.NewProperty(strconv.FormatBool(inner != "true"))
		}
		return resource.NewProperty(otherText(inner))
	}
	return v
}

// otherText keeps the format: it changes the digits, or else the letters.
func otherText(text string) string {
	first, last := 'a', 'z'
	if strings.ContainsAny(text, "0123456789") {
		first, last = '0', '9'
	}
	return strings.Map(func(r rune) rune {
		if first <= r && r <= last {
			return first + (r-first+1)%(last-first+1)
		}
		return r
	}, text)
}
