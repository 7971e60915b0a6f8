package wire

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/naming"
	"github.com/stateshim/stateshim/internal/value"
)

func isObject(v *structpb.Value) bool {
	return v.GetStructValue() != nil && v.GetStructValue().GetFields()[resource.SigKey] == nil
}

func secretValue(v *structpb.Value) (inner *structpb.Value, secret bool) {
	fields := v.GetStructValue().GetFields()
	return fields["value"], fields[resource.SigKey].GetStringValue() == resource.SecretSig
}

func makeSecret(v *structpb.Value) *structpb.Value {
	if _, already := secretValue(v); already {
		return v
	}
	return structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{
		resource.SigKey: structpb.NewStringValue(resource.SecretSig), "value": v,
	}})
}

// Plain returns s without secret marks, sharing what has none. It is s itself if there are none.
func Plain(s *structpb.Struct) *structpb.Struct {
	return editFields(s, func(_ string, v *structpb.Value) *structpb.Value { return plain(v) })
}

func plain(v *structpb.Value) *structpb.Value {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StructValue:
		if inner, secret := secretValue(v); secret {
			return plain(inner)
		}
		if stripped := Plain(kind.StructValue); stripped != kind.StructValue {
			return structpb.NewStructValue(stripped)
		}
	case *structpb.Value_ListValue:
		var items []*structpb.Value
		for i, item := range kind.ListValue.GetValues() {
			if stripped := plain(item); stripped != item {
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

// Mark returns results with the secret marks that the engine would restore from the request's
// properties for a provider that does not accept secrets: by name, through objects only.
func Mark(results, request *structpb.Struct) *structpb.Struct {
	return editFields(results, func(key string, out *structpb.Value) *structpb.Value {
		in := request.GetFields()[key]
		if isObject(out) && isObject(in) {
			if marked := Mark(out.GetStructValue(), in.GetStructValue()); marked != out.GetStructValue() {
				return structpb.NewStructValue(marked)
			}
		} else if HasSecrets(in) {
			return makeSecret(out)
		}
		return out
	})
}

// MarkRenamed marks a result that has a new name, and holds a secret whose name is gone, in any shape.
// [Mark] goes by name, and would leave it in plain text.
func MarkRenamed(results, request *structpb.Struct) *structpb.Struct {
	gone := map[string]*structpb.Value{}
	for key, v := range request.GetFields() {
		if results.GetFields()[key] == nil && !value.IsReserved(key) && HasSecrets(v) {
			gone[key] = v
		}
	}
	return editFields(results, func(key string, v *structpb.Value) *structpb.Value {
		switch sent := request.GetFields()[key]; {
		case key == value.IDKey || value.IsReserved(key):
		case sent == nil:
			return markCopy(key, v, gone)
		case isObject(v) && isObject(sent):
			if marked := MarkRenamed(v.GetStructValue(), sent.GetStructValue()); marked != v.GetStructValue() {
				return structpb.NewStructValue(marked)
			}
		}
		return v
	})
}

// markCopy marks v if it is one of the originals, or shows a part that is secret there. A part as common
// as true or 443 counts only between the singular and the plural of one name.
func markCopy(name string, v *structpb.Value, originals map[string]*structpb.Value) *structpb.Value {
	result := v
	for _, was := range slices.Sorted(maps.Keys(originals)) {
		original := originals[was]
		if proto.Equal(v, plain(original)) {
			return original
		}
		pair, err := Decode(&structpb.Struct{Fields: map[string]*structpb.Value{"copy": v, "original": original}})
		if err != nil || value.Exposes(pair["copy"], pair["original"]) &&
			(value.SecretsOf(pair).CopiedInto(pair["copy"]) || naming.IsPluralOf(name, was) || naming.IsPluralOf(was, name)) {
			result = makeSecret(v)
		}
	}
	return result
}

// HasSecrets reports whether there is a secret mark on v or inside it.
func HasSecrets(v *structpb.Value) bool { return plain(v) != v }

// MarkAll returns s with every top-level value secret.
func MarkAll(s *structpb.Struct) *structpb.Struct {
	return editFields(s, func(_ string, v *structpb.Value) *structpb.Value { return makeSecret(v) })
}

// editFields copies s only if edit returns another value for some field.
func editFields(s *structpb.Struct, edit func(string, *structpb.Value) *structpb.Value) *structpb.Struct {
	result := s
	for key, v := range s.GetFields() {
		if edited := edit(key, v); edited != v {
			if result == s {
				result = &structpb.Struct{Fields: maps.Clone(s.GetFields())}
			}
			result.Fields[key] = edited
		}
	}
	return result
}
