// Package relay forwards gRPC calls between two loopback addresses, whatever their methods.
package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// A Relay serves what its target serves.
type Relay struct {
	// Conn leads to the target.
	Conn *grpc.ClientConn

	listener listener
	server   *grpc.Server
}

// A Handler takes over one method. It may end by calling [Relay.Forward] or [Relay.Call].
type Handler func(stream grpc.ServerStream) error

// Fixed windows turn off gRPC's bandwidth probing, whose pings cost more than they gain on loopback.
const window = 4 << 20

// New listens on a free loopback port. Nothing is served until [Relay.Serve].
func New(target string) (*Relay, error) {
	conn, err := grpc.NewClient("passthrough:///"+target,
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithContextDialer(dial),
		grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return nil, err
	}
	socket, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &Relay{Conn: conn, listener: listener{socket}}, nil
}

// Serve starts forwarding, except for the full method names that have a handler.
func (r *Relay) Serve(handlers map[string]Handler) {
	const workers = 16 // reused goroutines keep the stacks that decoding has grown
	r.server = grpc.NewServer(
		grpc.MaxRecvMsgSize(math.MaxInt32), grpc.NumStreamWorkers(workers),
		grpc.InitialWindowSize(window), grpc.InitialConnWindowSize(window),
		grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
			if method, _ := grpc.MethodFromServerStream(stream); handlers[method] != nil {
				return handlers[method](stream)
			}
			return r.Forward(stream, nil)
		}))
	go func() { _ = r.server.Serve(r.listener) }() // it returns when closed
}

// Port is where the relay listens.
func (r *Relay) Port() int { return r.listener.Addr().(*net.TCPAddr).Port }

// Address is where the relay listens.
func (r *Relay) Address() string { return fmt.Sprintf("127.0.0.1:%d", r.Port()) }

// Close breaks every connection, as the target's death would.
func (r *Relay) Close() {
	if r.server != nil {
		r.server.Stop()
	}
	_ = r.listener.Close() // Stop has done so, if it was served
	_ = r.Conn.Close()
}

// Outgoing is the context for a call made on behalf of an incoming one.
func Outgoing(ctx context.Context) context.Context {
	md, _ := metadata.FromIncomingContext(ctx)
	// These describe one hop, and gRPC sets them again.
	for _, key := range []string{":authority", "content-type", "user-agent", "grpc-accept-encoding"} {
		delete(md, key)
	}
	return metadata.NewOutgoingContext(ctx, md)
}

// Call makes the unary call that ctx belongs to, and passes on its metadata. It returns the headers.
func (r *Relay) Call(ctx context.Context, req, resp proto.Message) (metadata.MD, error) {
	method, _ := grpc.Method(ctx)
	var header, trailer metadata.MD
	err := r.Conn.Invoke(Outgoing(ctx), method, req, resp, grpc.Header(&header), grpc.Trailer(&trailer))
	delete(header, "content-type")
	// Setting them fails only if the caller is gone.
	_ = grpc.SetHeader(ctx, header)
	_ = grpc.SetTrailer(ctx, trailer)
	return header, err
}

// Forward relays a call of any kind. first, if not nil, stands for a message already received.
func (r *Relay) Forward(caller grpc.ServerStream, first proto.Message) error {
	method, _ := grpc.MethodFromServerStream(caller)
	ctx, cancel := context.WithCancel(Outgoing(caller.Context()))
	defer cancel()
	callee, err := r.Conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}, method)
	if err != nil {
		return err
	}
	// An Empty keeps all fields as unknown ones, so it carries any message unchanged.
	go func() {
		for message := first; ; message = nil {
			if message == nil {
				message = &emptypb.Empty{}
				if err := caller.RecvMsg(message); errors.Is(err, io.EOF) {
					_ = callee.CloseSend() // never fails
					return
				} else if err != nil {
					cancel()
					return
				}
			}
			if callee.SendMsg(message) != nil {
				return // RecvMsg below has the reason
			}
		}
	}()
	if header, err := callee.Header(); err == nil && header != nil {
		delete(header, "content-type")
		if err := caller.SendHeader(header); err != nil {
			return err
		}
	}
	for {
		message := &emptypb.Empty{}
		if err := callee.RecvMsg(message); err != nil {
			caller.SetTrailer(callee.Trailer())
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		if err := caller.SendMsg(message); err != nil {
			return err
		}
	}
}

// Edit makes a handler that changes a call's first message, and forwards the call.
func Edit[M any, P interface {
	*M
	proto.Message
}](r *Relay, edit func(context.Context, P) error) Handler {
	return func(stream grpc.ServerStream) error {
		message := P(new(M))
		if err := stream.RecvMsg(message); err != nil {
			return err
		}
		if err := edit(stream.Context(), message); err != nil {
			return err
		}
		return r.Forward(stream, message)
	}
}
