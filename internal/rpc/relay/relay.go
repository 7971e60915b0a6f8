// Package relay forwards gRPC calls between two loopback addresses, whatever their methods.
package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"strings"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// A Relay serves what its target serves.
type Relay struct {
	// Around, if set before Serve, makes each unary call of [Relay.Call] and [Relay.Invoke].
	Around Around
	// OnClose, if set, is called when the relay has closed.
	OnClose func()

	listener net.Listener
	server   *grpc.Server

	mu      sync.Mutex
	target  string
	byAgent map[string]*grpc.ClientConn
}

// An Around makes a call by way of send.
type Around func(ctx context.Context, method string, req, resp proto.Message, send Sender) error

// A Handler takes over one method. It may end by calling [Relay.Forward] or [Relay.Call].
type Handler func(stream grpc.ServerStream) error

// A Sender makes one unary call to the relay's present target.
type Sender func(ctx context.Context, method string, req, resp proto.Message) error

// window is large enough for flow control never to hold up a call on loopback.
const window = 4 << 20

// New listens on a free loopback port. Nothing is served until [Relay.Serve].
func New(target string) (*Relay, error) {
	listener, err := Listen()
	if err != nil {
		return nil, err
	}
	return &Relay{target: target, listener: listener, byAgent: map[string]*grpc.ClientConn{}}, nil
}

// Listen takes a free loopback port.
func Listen() (net.Listener, error) {
	return new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
}

// Dial leads to a server on loopback, and takes messages of any size.
func Dial(target string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	return grpc.NewClient("passthrough:///"+target, append(options,
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(),
		grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))...)
}

// Serve starts forwarding, except for the full method names that have a handler.
func (r *Relay) Serve(handlers map[string]Handler) {
	const workers = 16 // reused goroutines keep the stacks that decoding has grown
	r.server = grpc.NewServer(
		grpc.MaxRecvMsgSize(math.MaxInt32), grpc.NumStreamWorkers(workers),
		grpc.InitialWindowSize(window), grpc.InitialConnWindowSize(window),
		grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
			if method, _ := grpc.MethodFromServerStream(stream); handlers[method] != nil {
				return withLastAttempt(stream, handlers[method])
			}
			return r.Forward(stream, nil)
		}))
	go func() { _ = r.server.Serve(r.listener) }() // it returns when closed
}

// connFor returns a connection that gives the target the caller's user agent, by which the engine
// recognizes Node programs. gRPC sets that header for a connection, not for a call.
func (r *Relay) connFor(ctx context.Context) (*grpc.ClientConn, error) {
	agent := strings.Join(metadata.ValueFromIncomingContext(ctx, "user-agent"), " ")
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byAgent == nil {
		return nil, status.Error(codes.Canceled, "the relay is closed")
	}
	if r.byAgent[agent] == nil {
		conn, err := Dial(r.target, grpc.WithUserAgent(agent))
		if err != nil {
			return nil, err
		}
		r.byAgent[agent] = conn
	}
	return r.byAgent[agent], nil
}

// Port is where the relay listens.
func (r *Relay) Port() int { return r.listener.Addr().(*net.TCPAddr).Port }

// Address is where the relay listens.
func (r *Relay) Address() string { return fmt.Sprintf("127.0.0.1:%d", r.Port()) }

// Close breaks every connection, as the target's death would.
func (r *Relay) Close() {
	if r.OnClose != nil {
		defer r.OnClose()
	}
	if r.server != nil {
		r.server.Stop()
	}
	_ = r.listener.Close() // Stop has done so, if it was served
	r.mu.Lock()
	defer r.mu.Unlock()
	r.disconnect()
	r.byAgent = nil
}

// Retarget breaks the connections to the target, and leads later calls to another.
func (r *Relay) Retarget(target string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.disconnect()
	r.target = target
}

func (r *Relay) disconnect() {
	for _, conn := range r.byAgent {
		_ = conn.Close()
	}
	clear(r.byAgent)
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

// Call makes the unary call that ctx belongs to, and returns the headers. A handler may make several
// attempts; its caller gets the metadata of the last.
func (r *Relay) Call(ctx context.Context, req, resp proto.Message) (metadata.MD, error) {
	method, _ := grpc.Method(ctx)
	var header, trailer metadata.MD
	err := r.Invoke(Outgoing(ctx), method, req, resp, grpc.Header(&header), grpc.Trailer(&trailer))
	delete(header, "content-type")
	recordAttempt(ctx, header, trailer)
	return header, err
}

// Invoke makes a unary call to the target. With [Relay.NewStream], it lets generated clients use the relay.
func (r *Relay) Invoke(ctx context.Context, method string, req, resp any, options ...grpc.CallOption) error {
	send := func(ctx context.Context, method string, req, resp proto.Message) error {
		conn, err := r.connFor(ctx)
		if err != nil {
			return err
		}
		return conn.Invoke(ctx, method, req, resp, options...)
	}
	if r.Around != nil {
		return r.Around(ctx, method, req.(proto.Message), resp.(proto.Message), send)
	}
	return send(ctx, method, req.(proto.Message), resp.(proto.Message))
}

// NewStream opens a stream to the target.
func (r *Relay) NewStream(
	ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	conn, err := r.connFor(ctx)
	if err != nil {
		return nil, err
	}
	return conn.NewStream(ctx, desc, method, options...)
}

// Unary is a handler that passes a unary call through [Relay.Call], without decoding it.
func (r *Relay) Unary(stream grpc.ServerStream) error {
	req, resp := &emptypb.Empty{}, &emptypb.Empty{}
	if err := stream.RecvMsg(req); err != nil {
		return err
	}
	if _, err := r.Call(stream.Context(), req, resp); err != nil {
		return err
	}
	return stream.SendMsg(resp)
}

// Forward relays a call of any kind. first, if not nil, stands for a message already received.
func (r *Relay) Forward(caller grpc.ServerStream, first proto.Message) error {
	method, _ := grpc.MethodFromServerStream(caller)
	ctx, cancel := context.WithCancel(Outgoing(caller.Context()))
	defer cancel()
	callee, err := r.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}, method)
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
