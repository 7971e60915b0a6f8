package relay

import (
	"context"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

// An attemptStream holds back the metadata of a handler's calls to the target, and sends only that of the last.
type attemptStream struct {
	grpc.ServerStream
	ctx context.Context

	mu              sync.Mutex
	header, trailer metadata.MD
}

type attemptKey struct{}

func withLastAttempt(stream grpc.ServerStream, handle Handler) error {
	s := &attemptStream{ServerStream: stream}
	s.ctx = context.WithValue(stream.Context(), attemptKey{}, s)
	defer s.flush()
	return handle(s)
}

func recordAttempt(ctx context.Context, header, trailer metadata.MD) {
	s, found := ctx.Value(attemptKey{}).(*attemptStream)
	if !found {
		return
	}
	// The details belong to the target's error. The handler may return another, or none.
	delete(trailer, "grpc-status-details-bin")
	s.mu.Lock()
	defer s.mu.Unlock()
	s.header, s.trailer = header, trailer
}

func (s *attemptStream) Context() context.Context { return s.ctx }

func (s *attemptStream) SendMsg(message any) error {
	s.flush()
	return s.ServerStream.SendMsg(message)
}

func (s *attemptStream) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.SetHeader(s.header) // it fails only if the caller is gone
	s.SetTrailer(s.trailer)
	s.header, s.trailer = nil, nil
}
