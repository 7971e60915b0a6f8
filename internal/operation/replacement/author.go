package replacement

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// An Author is who causes a difference in a diff.
type Author int

// The authors.
const (
	// Program has changed the input.
	Program Author = iota
	// Provider means that neither the program nor the object has changed.
	Provider
	// Drift means that state had another value than the program gave, before this run.
	Drift
	// Unknown means that the input is not known in a preview.
	Unknown
)

// AuthorOf says who causes the difference at a path.
func (s Sides) AuthorOf(path resource.PropertyPath) Author {
	gave, gives := value.Get(s.Inputs, path), value.Get(s.Program, path)
	switch {
	case gives.ContainsUnknowns() || value.IsUnknown(s.Program[rule.Root(path)]):
		return Unknown
	case !value.Equal(gave, gives) && (!value.IsNull(gives) || !value.Equal(gave, value.Get(s.News, path))):
		return Program
	}
	has := value.Get(s.Outputs, path)
	if !value.IsNull(gave) && value.TypeOf(has) == value.TypeOf(plainOf(gave)) && differs(gave, has) && !value.IsHashOf(has, gave) {
		return Drift
	}
	return Provider
}

func plainOf(v resource.PropertyValue) resource.PropertyValue {
	v, _ = value.Unwrap(v)
	return v
}

// differs leaves out what only an output has, since a provider fills in much of a block.
func differs(input, output resource.PropertyValue) bool {
	return len(value.VisiblyChangedKeys(resource.PropertyMap{"v": output}, resource.PropertyMap{"v": input})) > 0
}
