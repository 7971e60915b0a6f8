package secrets

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rpc"
)

// Strip returns s without secret marks, sharing what has none. It is s itself if there are none, which
// is the usual case and needs no decoding.
func Strip(s *structpb.Struct) *structpb.Struct {
	result := s
	for key, v := range s.GetFields() {
		if stripped := strip(v); stripped != v {
			if result == s {
				result = &structpb.Struct{Fields: maps.Clone(s.GetFields())}
			}
			result.Fields[key] = stripped
		}
	}
	return result
}

func strip(v *structpb.Value) *structpb.Value {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StructValue:
		if fields := kind.StructValue.GetFields(); fields[resource.SigKey].GetStringValue() == resource.SecretSig {
			return strip(fields["value"])
		}
		if stripped := Strip(kind.StructValue); stripped != kind.StructValue {
			return structpb.NewStructValue(stripped)
		}
	case *structpb.Value_ListValue:
		var items []*structpb.Value
		for i, item := range kind.ListValue.GetValues() {
			if stripped := strip(item); stripped != item {
				if items == nil {
					items = slices.Clone(kind.ListValue.GetValues())
				}
				items[i] = stripped
			}
		}
		if items != nil {
			return structpb.NewListValue(&structpb.ListValue{Values: items})
		}
	}
	return v
}

// Restore returns results with the marks that the engine would restore from a request's properties.
func Restore(results, request *structpb.Struct) *structpb.Struct {
	if Strip(request) == request {
		return results
	}
	marked, err := rpc.Decode(request)
	return rpc.Edited(results, func(m resource.PropertyMap) resource.PropertyMap {
		if err != nil { // in doubt, all of it is secret
			return markAll(m)
		}
		return markByName(m, marked)
	})
}

func markAll(m resource.PropertyMap) resource.PropertyMap {
	m = m.Copy()
	for key, v := range m {
		m[key] = mark(v)
	}
	return m
}
