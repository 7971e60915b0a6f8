package rpc

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// A StateResponse is an answer whose state the engine stores.
type StateResponse interface {
	*pulumirpc.CreateResponse | *pulumirpc.ReadResponse | *pulumirpc.UpdateResponse
	proto.Message
}

// EditState edits the state in a copy of an answer. A call that fails halfway reports its state in the
// error, and the engine stores that too, so it is edited as well.
func EditState[Resp StateResponse](resp Resp, err error, edit func(outputs, inputs **structpb.Struct)) (Resp, error) {
	if err != nil || resp == nil {
		return resp, editPartialFailure(err, edit)
	}
	resp = Copy(resp)
	var noInputs *structpb.Struct
	switch resp := any(resp).(type) {
	case *pulumirpc.CreateResponse:
		edit(&resp.Properties, &noInputs)
	case *pulumirpc.ReadResponse:
		edit(&resp.Properties, &resp.Inputs)
	case *pulumirpc.UpdateResponse:
		edit(&resp.Properties, &noInputs)
	}
	return resp, nil
}

// PartialFailure returns the state of a call that failed halfway; nil for any other error.
func PartialFailure(err error) *pulumirpc.ErrorResourceInitFailed {
	failure, _ := findPartialFailure(status.Convert(err).Proto().GetDetails())
	return failure
}

func findPartialFailure(details []*anypb.Any) (*pulumirpc.ErrorResourceInitFailed, int) {
	for i, detail := range details {
		if failure := (&pulumirpc.ErrorResourceInitFailed{}); detail.UnmarshalTo(failure) == nil {
			return failure, i
		}
	}
	return nil, 0
}

func editPartialFailure(err error, edit func(outputs, inputs **structpb.Struct)) error {
	edited := status.Convert(err).Proto()
	failure, i := findPartialFailure(edited.GetDetails())
	if failure == nil {
		return err
	}
	edit(&failure.Properties, &failure.Inputs)
	repacked, packErr := anypb.New(failure)
	if packErr != nil {
		return err
	}
	edited.Details[i] = repacked
	return status.FromProto(edited).Err()
}
