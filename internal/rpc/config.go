package rpc

import (
	"errors"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// The SDK in go.mod lacks CheckConfig2. These are the fields of its request; its answer reads as CheckConfig's.
const (
	configURNField = iota + 1
	configNameField
	configTypeField
	configOldsField
	configNewsField
)

// AsCheckConfig reads the raw request of a CheckConfig2.
func AsCheckConfig(raw *emptypb.Empty) (*pulumirpc.CheckRequest, error) {
	req := &pulumirpc.CheckRequest{
		Urn: string(Unknown(raw, configURNField)), Name: string(Unknown(raw, configNameField)),
		Type: string(Unknown(raw, configTypeField)), Olds: &structpb.Struct{}, News: &structpb.Struct{},
	}
	return req, errors.Join(
		proto.Unmarshal(Unknown(raw, configOldsField), req.GetOlds()),
		proto.Unmarshal(Unknown(raw, configNewsField), req.GetNews()))
}

// AsCheckConfig2 makes the raw request of a CheckConfig2.
func AsCheckConfig2(req *pulumirpc.CheckRequest) *emptypb.Empty {
	var fields []byte
	for i, text := range []string{req.GetUrn(), req.GetName(), req.GetType()} {
		fields = protowire.AppendTag(fields, protowire.Number(configURNField+i), protowire.BytesType)
		fields = protowire.AppendString(fields, text)
	}
	raw := &emptypb.Empty{}
	raw.ProtoReflect().SetUnknown(fields)
	SetConfig(raw, req)
	return raw
}

// SetConfig gives the raw request of a CheckConfig2 the config of req.
func SetConfig(raw *emptypb.Empty, req *pulumirpc.CheckRequest) {
	SetUnknown(raw, configOldsField, req.GetOlds())
	SetUnknown(raw, configNewsField, req.GetNews())
}

// Convert reads a message as another whose fields have the same numbers.
func Convert(from, into proto.Message) error {
	data, err := proto.Marshal(from)
	if err != nil {
		return err
	}
	return proto.Unmarshal(data, into)
}
