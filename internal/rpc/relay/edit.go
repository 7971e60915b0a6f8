package relay

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// A message is a pointer to the protocol's type M.
type message[M any] interface {
	*M
	proto.Message
}

// Edit makes a handler that changes a call's first message, and forwards the call.
func Edit[M any, P message[M]](r *Relay, edit func(context.Context, P) error) Handler {
	return func(stream grpc.ServerStream) error {
		first := P(new(M))
		if err := stream.RecvMsg(first); err != nil {
			return err
		}
		if err := edit(stream.Context(), first); err != nil {
			return err
		}
		return r.Forward(stream, first)
	}
}

// EditAnswer makes a handler that changes the answer to a unary call.
func EditAnswer[Q, A any, Request message[Q], Answer message[A]](r *Relay, edit func(Request, Answer)) Handler {
	return EditBoth(r, func(Request) {}, edit)
}

// EditBoth is [EditAnswer] with a look at the request before that is forwarded.
func EditBoth[Q, A any, Request message[Q], Answer message[A]](r *Relay, first func(Request), edit func(Request, Answer)) Handler {
	return func(stream grpc.ServerStream) error {
		req, resp := Request(new(Q)), Answer(new(A))
		if err := stream.RecvMsg(req); err != nil {
			return err
		}
		first(req)
		if _, err := r.Call(stream.Context(), req, resp); err != nil {
			return err
		}
		edit(req, resp)
		return stream.SendMsg(resp)
	}
}
