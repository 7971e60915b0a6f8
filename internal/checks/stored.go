package checks

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// Stored is a resource as an older version left it.
type Stored struct {
	URN resource.URN
	migrate.State
	// dependencies has the resources that each input came from, where the source tells.
	dependencies map[resource.PropertyKey][]resource.URN
	// sealedInputs and sealedOutputs are where a real state has stand-ins for secrets.
	sealedInputs, sealedOutputs []rule.Path
	// origin is nil for a real state.
	origin *origin
}

// with gives an input another value, and the output too if that was the same.
func (s Stored) with(path rule.Path, text string) Stored {
	v := resource.NewProperty(text)
	if value.Get(s.Inputs, path).IsSecret() {
		v = resource.MakeSecret(v)
	}
	edit := []rule.Assignment{{Path: path, Value: v}}
	if value.Equal(value.Get(s.Outputs, path), value.Get(s.Inputs, path)) {
		s.Outputs = rule.Edit(s.Outputs, edit)
	}
	s.Inputs = rule.Edit(s.Inputs, edit)
	return s
}

// without leaves some properties out of the inputs and the outputs.
func (s Stored) without(paths ...rule.Path) Stored {
	for _, path := range paths {
		in, out, err := rule.Chain{{Kind: rule.Drop, Path: path}}.ApplyBoth(s.Inputs, s.Outputs, rule.Context{})
		if err == nil {
			s.Inputs, s.Outputs = in.Properties, out.Properties
		}
	}
	return s
}

// emptied keeps only the ID and the bridge's own keys.
func (s Stored) emptied() Stored {
	s.Inputs = resource.PropertyMap{}
	s.Outputs = s.Outputs.Copy()
	maps.DeleteFunc(s.Outputs, func(key resource.PropertyKey, _ resource.PropertyValue) bool {
		return key != bridgestate.IDKey && !bridgestate.IsReserved(key)
	})
	return s
}

// propertyPaths lists the inputs and the outputs, less the ID and the bridge's own keys.
func (s Stored) propertyPaths() (paths []rule.Path) {
	for _, step := range stepsAt(s.State, nil) {
		if step != string(bridgestate.IDKey) {
			paths = append(paths, rule.Path{step})
		}
	}
	return paths
}

// blanked empties the strings under some paths.
func (s Stored) blanked(paths []rule.Path) Stored {
	blank := func(path rule.Path, v resource.PropertyValue) resource.PropertyValue {
		if v.IsString() && slices.ContainsFunc(paths, func(outer rule.Path) bool { return rule.Within(path, outer) }) {
			return resource.NewProperty("")
		}
		return v
	}
	s.Inputs = value.Map(resource.NewProperty(s.Inputs), blank).ObjectValue()
	s.Outputs = value.Map(resource.NewProperty(s.Outputs), blank).ObjectValue()
	return s
}
