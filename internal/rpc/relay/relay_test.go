package relay

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

const method = "/future.Service/Method"

// routes are the ways through a relay for a unary call.
var routes = map[string]func(*Relay) Handler{
	"Forward": func(*Relay) Handler { return nil },
	"Edit":    func(r *Relay) Handler { return Edit(r, func(context.Context, *emptypb.Empty) error { return nil }) },
	"Call": func(r *Relay) Handler {
		return func(stream grpc.ServerStream) error {
			req, resp := &emptypb.Empty{}, &emptypb.Empty{}
			if err := stream.RecvMsg(req); err != nil {
				return err
			}
			if _, err := r.Call(stream.Context(), req, resp); err != nil {
				return err
			}
			return stream.SendMsg(resp)
		}
	},
}

// relayTo also returns the address of the target itself.
func relayTo(t *testing.T, route func(*Relay) Handler, target Handler) (*Relay, string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer(grpc.MaxRecvMsgSize(math.MaxInt32),
		grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error { return target(stream) }))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	r, err := New(listener.Addr().String())
	require.NoError(t, err)
	r.Serve(map[string]Handler{method: route(r)})
	t.Cleanup(r.Close)
	return r, listener.Addr().String()
}

func relayed(t *testing.T, route func(*Relay) Handler, target Handler) *grpc.ClientConn {
	t.Helper()
	r, _ := relayTo(t, route, target)
	conn, err := grpc.NewClient(r.Address(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func onEveryRoute(t *testing.T, target Handler, check func(*testing.T, *grpc.ClientConn)) {
	for name, route := range routes {
		t.Run(name, func(t *testing.T) { check(t, relayed(t, route, target)) })
	}
}

func echo(stream grpc.ServerStream) error {
	for {
		message := &wrapperspb.BytesValue{}
		if err := stream.RecvMsg(message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := stream.SendMsg(message); err != nil {
			return err
		}
	}
}

func TestUnknownMethodsAndFields(t *testing.T) {
	onEveryRoute(t, echo, func(t *testing.T, conn *grpc.ClientConn) {
		req, resp := wrapperspb.Bytes([]byte("known")), &wrapperspb.BytesValue{}
		req.ProtoReflect().SetUnknown([]byte{15 << 3, 42})
		require.NoError(t, conn.Invoke(t.Context(), method, req, resp))
		require.True(t, proto.Equal(req, resp), resp)
	})
}

func TestLargeMessage(t *testing.T) {
	req, resp := wrapperspb.Bytes(bytes.Repeat([]byte("0123456789"), 10<<20)), &wrapperspb.BytesValue{}
	require.NoError(t, relayed(t, routes["Forward"], echo).Invoke(t.Context(), method, req, resp))
	require.True(t, bytes.Equal(req.GetValue(), resp.GetValue()))
}

func TestErrorDetailsAndMetadata(t *testing.T) {
	failure, err := status.New(codes.FailedPrecondition, "half made").WithDetails(wrapperspb.String("state"))
	require.NoError(t, err)
	onEveryRoute(t, func(stream grpc.ServerStream) error {
		stream.SetTrailer(metadata.Pairs("last", "word"))
		if err := stream.SendHeader(metadata.MD{"seen": metadata.ValueFromIncomingContext(stream.Context(), "trace-bin")}); err != nil {
			return err
		}
		return failure.Err()
	}, func(t *testing.T, conn *grpc.ClientConn) {
		var header, trailer metadata.MD
		ctx := metadata.AppendToOutgoingContext(t.Context(), "trace-bin", "a", "trace-bin", "b")
		err := conn.Invoke(ctx, method, &emptypb.Empty{}, &emptypb.Empty{}, grpc.Header(&header), grpc.Trailer(&trailer))
		require.True(t, proto.Equal(failure.Proto(), status.Convert(err).Proto()), err)
		require.Equal(t, []string{"a", "b"}, header.Get("seen"))
		require.Equal(t, []string{"word"}, trailer.Get("last"))
	})
}

func TestCancellationAndDeadline(t *testing.T) {
	calls := make(chan context.Context)
	onEveryRoute(t, func(stream grpc.ServerStream) error {
		calls <- stream.Context()
		<-stream.Context().Done()
		return nil
	}, func(t *testing.T, conn *grpc.ClientConn) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		go func() { _ = conn.Invoke(ctx, method, &emptypb.Empty{}, &emptypb.Empty{}) }()
		call := <-calls
		deadline, _ := call.Deadline()
		cancel()
		require.WithinDuration(t, time.Now().Add(time.Minute), deadline, 30*time.Second)
		<-call.Done()
		require.ErrorIs(t, call.Err(), context.Canceled)
	})
}

func TestBidirectionalStream(t *testing.T) {
	stream, err := relayed(t, routes["Forward"], echo).NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	require.NoError(t, err)
	resp := &wrapperspb.StringValue{}
	for _, word := range []string{"one", "", "three"} {
		require.NoError(t, stream.SendMsg(wrapperspb.String(word)))
		require.NoError(t, stream.RecvMsg(resp))
		require.Equal(t, word, resp.GetValue())
	}
	require.NoError(t, stream.CloseSend())
	require.ErrorIs(t, stream.RecvMsg(resp), io.EOF)
}

func TestEditedServerStreamThatFails(t *testing.T) {
	double := func(r *Relay) Handler {
		return Edit(r, func(_ context.Context, n *wrapperspb.Int32Value) error {
			n.Value *= 2
			return nil
		})
	}
	stream, err := relayed(t, double, func(stream grpc.ServerStream) error {
		n := &wrapperspb.Int32Value{}
		for err := stream.RecvMsg(n); err == nil && n.GetValue() > 0; n.Value-- {
			err = stream.SendMsg(n)
		}
		return status.Error(codes.OutOfRange, "no more")
	}).NewStream(t.Context(), &grpc.StreamDesc{ServerStreams: true}, method)
	require.NoError(t, err)
	require.NoError(t, stream.SendMsg(wrapperspb.Int32(2)))
	n := &wrapperspb.Int32Value{}
	for _, want := range []int32{4, 3, 2, 1} {
		require.NoError(t, stream.RecvMsg(n))
		require.Equal(t, want, n.GetValue())
	}
	require.Equal(t, codes.OutOfRange, status.Code(stream.RecvMsg(n)))
}

func TestTargetSeesTheCallersUserAgent(t *testing.T) {
	for name, route := range routes {
		t.Run(name, func(t *testing.T) {
			r, _ := relayTo(t, route, func(stream grpc.ServerStream) error {
				agent := metadata.ValueFromIncomingContext(stream.Context(), "user-agent")
				return stream.SendMsg(wrapperspb.String(agent[0]))
			})
			for _, agent := range []string{"grpc-node-js/1.8.15", "grpc-python/1.60.0"} {
				conn, err := grpc.NewClient(r.Address(),
					grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithUserAgent(agent))
				require.NoError(t, err)
				defer conn.Close()
				seen := &wrapperspb.StringValue{}
				require.NoError(t, conn.Invoke(t.Context(), method, &emptypb.Empty{}, seen))
				require.Regexp(t, "^"+agent, seen.GetValue())
			}
		})
	}
}

func TestOnlyTheLastAttemptsMetadataIsPassedOn(t *testing.T) {
	failure, err := status.New(codes.InvalidArgument, "rejected").WithDetails(wrapperspb.String("why"))
	require.NoError(t, err)
	twice := func(r *Relay) Handler {
		return func(stream grpc.ServerStream) error {
			resp := &emptypb.Empty{}
			_, _ = r.Call(stream.Context(), wrapperspb.String("first"), resp)
			if _, err := r.Call(stream.Context(), wrapperspb.String("second"), resp); err != nil {
				return err
			}
			return stream.SendMsg(resp)
		}
	}
	conn := relayed(t, twice, func(stream grpc.ServerStream) error {
		attempt := &wrapperspb.StringValue{}
		if err := stream.RecvMsg(attempt); err != nil {
			return err
		}
		stream.SetTrailer(metadata.Pairs("attempt", attempt.GetValue()))
		if err := stream.SendHeader(metadata.Pairs("attempt", attempt.GetValue())); err != nil {
			return err
		}
		if attempt.GetValue() == "first" {
			return failure.Err()
		}
		return stream.SendMsg(attempt)
	})
	var header, trailer metadata.MD
	err = conn.Invoke(t.Context(), method, &emptypb.Empty{}, &emptypb.Empty{},
		grpc.Header(&header), grpc.Trailer(&trailer))
	require.NoError(t, err)
	require.Equal(t, []string{"second"}, header.Get("attempt"))
	require.Equal(t, []string{"second"}, trailer.Get("attempt"))
}
