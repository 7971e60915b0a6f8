// Package wire works on the provider protocol's messages without decoding more than it must.
package wire

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/limit"
	"github.com/stateshim/stateshim/internal/value"
)

var lossless = plugin.MarshalOptions{
	KeepUnknowns: true, KeepSecrets: true, KeepResources: true, KeepOutputValues: true, PropagateNil: true,
}

// byteStringSig marks a string that is not UTF-8. Older SDKs reject it, so it is carried as an object.
const byteStringSig = "803fd3297a5875dc03ca845dda5d2a98"

// Encode marshals properties, losing nothing. Nil stays nil.
func Encode(m resource.PropertyMap) (*structpb.Struct, error) {
	return plugin.MarshalProperties(m, lossless)
}

// Decode unmarshals properties, losing nothing. Nil stays nil.
//
// Plain values are decoded here because Pulumi's decoder copies every object once for each level
// above it, which is most of what the shim would cost on current state.
func Decode(s *structpb.Struct) (resource.PropertyMap, error) {
	if s == nil {
		return nil, nil
	}
	return decodeFields(s, 0)
}

// SameWhereKnown reports whether news is stored, but for top-level values that are unknown.
func SameWhereKnown(stored, news *structpb.Struct) bool {
	for key, v := range news.GetFields() {
		old, present := stored.GetFields()[key]
		if present && proto.Equal(plain(old), plain(v)) {
			continue
		}
		if decoded, err := decode(key, v, 0); !present || err != nil || !decoded.ContainsUnknowns() {
			return false
		}
	}
	return len(news.GetFields()) == len(stored.GetFields())
}

// Version is [value.Version] for outputs that are not decoded. A __meta that is no string counts as none.
func Version(outputs *structpb.Struct) (int, error) {
	meta := plain(outputs.GetFields()[value.MetaKey]).GetStringValue()
	if meta == "" {
		return 0, nil
	}
	return value.Version(resource.PropertyMap{value.MetaKey: resource.NewProperty(meta)})
}

func decodeFields(s *structpb.Struct, depth int) (resource.PropertyMap, error) {
	m := make(resource.PropertyMap, len(s.GetFields()))
	for key, field := range s.GetFields() {
		v, err := decode(key, field, depth+1)
		if err != nil {
			return nil, err
		}
		m[resource.PropertyKey(key)] = v
	}
	return m, nil
}

func decode(key string, v *structpb.Value, depth int) (resource.PropertyValue, error) {
	if depth > limit.Nesting {
		return resource.PropertyValue{}, fmt.Errorf("values nest deeper than the limit of %d", limit.Nesting)
	}
	switch kind := v.GetKind().(type) {
	case nil, *structpb.Value_NullValue:
		return resource.NewNullProperty(), nil
	case *structpb.Value_BoolValue:
		return resource.NewProperty(kind.BoolValue), nil
	case *structpb.Value_NumberValue:
		return resource.NewProperty(kind.NumberValue), nil
	case *structpb.Value_StringValue:
		if len(kind.StringValue) != len(plugin.UnknownStringValue) {
			return resource.NewProperty(kind.StringValue), nil
		}
	case *structpb.Value_ListValue:
		items := make([]resource.PropertyValue, len(kind.ListValue.GetValues()))
		for i, item := range kind.ListValue.GetValues() {
			var err error
			if items[i], err = decode(key, item, depth+1); err != nil {
				return resource.PropertyValue{}, err
			}
		}
		return resource.NewProperty(items), nil
	case *structpb.Value_StructValue:
		if inner, secret := secretValue(v); secret {
			element, err := decode(key, inner, depth+1)
			return resource.MakeSecret(element), err
		}
		if isObject(v) || kind.StructValue.GetFields()[resource.SigKey].GetStringValue() == byteStringSig {
			fields, err := decodeFields(kind.StructValue, depth)
			return resource.NewProperty(fields), err
		}
	}
	special, err := plugin.UnmarshalPropertyValue(resource.PropertyKey(key), v, lossless)
	if err != nil || special == nil {
		return resource.PropertyValue{}, err
	}
	return *special, nil
}
