package export

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Same reports whether two values from [Resource.Fields] are stored alike. Secret marks, nulls and
// bookkeeping keys all count.
func Same(a, b resource.PropertyValue) bool {
	switch a := a.V.(type) {
	case resource.PropertyMap:
		b, ok := b.V.(resource.PropertyMap)
		return ok && maps.EqualFunc(a, b, Same)
	case []resource.PropertyValue:
		b, ok := b.V.([]resource.PropertyValue)
		return ok && slices.EqualFunc(a, b, Same)
	case *resource.Secret:
		b, ok := b.V.(*resource.Secret)
		return ok && Same(a.Element, b.Element)
	}
	return a.V == b.V
}
