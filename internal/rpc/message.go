package rpc

import (
	"bytes"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"
)

// Copy returns a message that shares the fields of m, those that this build does not know included.
func Copy[M proto.Message](m M) M {
	from := m.ProtoReflect()
	to := from.New()
	from.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		to.Set(field, v)
		return true
	})
	to.SetUnknown(from.GetUnknown())
	return to.Interface().(M)
}

// oldOutputsField is CheckRequest.old_outputs, which engines newer than the SDK in go.mod send.
const oldOutputsField = 9

// OldOutputs returns the stored outputs in a Check request; nil if the engine sent none.
func OldOutputs(req *pulumirpc.CheckRequest) *structpb.Struct {
	m := req.ProtoReflect()
	if field := m.Descriptor().Fields().ByNumber(oldOutputsField); field != nil {
		if !m.Has(field) {
			return nil
		}
		outputs, _ := m.Get(field).Message().Interface().(*structpb.Struct)
		return outputs
	}
	data := Unknown(req, oldOutputsField)
	outputs := &structpb.Struct{}
	if data == nil || proto.Unmarshal(data, outputs) != nil {
		return nil
	}
	return outputs
}

// HasOldOutputs reports whether the engine has sent any. It decodes nothing.
func HasOldOutputs(req *pulumirpc.CheckRequest) bool { return Has(req, oldOutputsField) }

// Has reports whether a message has a field that holds messages, whether or not this build knows that.
func Has(m proto.Message, number protowire.Number) bool {
	if field := m.ProtoReflect().Descriptor().Fields().ByNumber(number); field != nil {
		return m.ProtoReflect().Has(field)
	}
	return Unknown(m, number) != nil
}

// WithOldOutputs returns a copy of req that has other stored outputs.
func WithOldOutputs(req *pulumirpc.CheckRequest, outputs *structpb.Struct) *pulumirpc.CheckRequest {
	req = Copy(req)
	m := req.ProtoReflect()
	if field := m.Descriptor().Fields().ByNumber(oldOutputsField); field != nil {
		m.Set(field, protoreflect.ValueOfMessage(outputs.ProtoReflect()))
		return req
	}
	SetUnknown(req, oldOutputsField, outputs)
	return req
}

// Unknown returns the content of a string or message field that this build does not know; nil if absent.
func Unknown(m proto.Message, number protowire.Number) []byte {
	content, _ := cutUnknown(m.ProtoReflect().GetUnknown(), number)
	return content
}

// SetUnknown sets a field that this build does not know.
func SetUnknown(m proto.Message, number protowire.Number, properties *structpb.Struct) {
	_, rest := cutUnknown(m.ProtoReflect().GetUnknown(), number)
	data, _ := proto.Marshal(properties) // its strings came through the protocol, so they are valid
	m.ProtoReflect().SetUnknown(protowire.AppendBytes(protowire.AppendTag(rest, number, protowire.BytesType), data))
}

// cutUnknown splits raw fields into the content of one, and all the others.
func cutUnknown(raw []byte, number protowire.Number) (content, rest []byte) {
	for len(raw) > 0 {
		found, kind, size := protowire.ConsumeField(raw)
		if size < 0 {
			return content, append(rest, raw...)
		}
		if found == number && kind == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(raw)
			content, _ = protowire.ConsumeBytes(raw[tagSize:])
		} else {
			rest = append(rest, raw[:size]...)
		}
		raw = raw[size:]
	}
	return content, rest
}

// MayHaveSecretOldOutputs is false if [OldOutputs] surely holds no secret. It decodes nothing.
func MayHaveSecretOldOutputs(req *pulumirpc.CheckRequest) bool {
	m := req.ProtoReflect()
	return m.Descriptor().Fields().ByNumber(oldOutputsField) != nil ||
		bytes.Contains(m.GetUnknown(), []byte(resource.SecretSig))
}
