// Package rpc encodes, decodes and copies the messages of the provider protocol.
package rpc

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/archive"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/textfile/limit"
	"github.com/stateshim/stateshim/internal/value"
)

var lossless = plugin.MarshalOptions{
	KeepUnknowns: true, KeepSecrets: true, KeepResources: true, KeepOutputValues: true, PropagateNil: true,
}

// Encode marshals properties, losing nothing. Nil stays nil.
func Encode(m resource.PropertyMap) (*structpb.Struct, error) {
	return plugin.MarshalProperties(m, lossless)
}

// Decode unmarshals properties, losing nothing. Nil stays nil.
//
// Plain values are decoded here because Pulumi's decoder copies every object once for each level
// above it, which is most of what the shim would cost on current state (see BenchmarkDecode).
// It also has no limit on nesting, and fails on a kind of value that it does not know.
func Decode(s *structpb.Struct) (resource.PropertyMap, error) {
	if s == nil {
		return nil, nil
	}
	return decodeFields(s, 0)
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
		switch fields := kind.StructValue.GetFields(); fields[resource.SigKey].GetStringValue() {
		case resource.SecretSig:
			element, err := decode(key, fields["value"], depth+1)
			return resource.MakeSecret(element), err
		case asset.AssetSig, archive.ArchiveSig, resource.ResourceReferenceSig, resource.OutputValueSig:
		default: // an object, or a kind of value that this build does not know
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

// Fields pairs fields of a message with their new properties.
type Fields map[**structpb.Struct]resource.PropertyMap

// Encode fills each field.
func (f Fields) Encode() error {
	for field, properties := range f {
		encoded, err := Encode(properties)
		if err != nil {
			return err
		}
		*field = encoded
	}
	return nil
}

// Edited applies an edit to an answer of a provider. By then the cloud may have changed, so an answer
// that cannot be edited is returned as it is.
func Edited(s *structpb.Struct, edit func(resource.PropertyMap) resource.PropertyMap) *structpb.Struct {
	before, err := Decode(s)
	if err != nil || before == nil {
		return s
	}
	after := edit(before)
	if value.Identical(before, after) {
		return s
	}
	result, err := Encode(after)
	if err != nil {
		return s
	}
	return result
}
