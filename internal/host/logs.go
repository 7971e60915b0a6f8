package host

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/secrets"
)

// logRelays has the [providerLog] of each provider, by its port.
type logRelays struct{ byPort sync.Map }

func (l *logRelays) open(engine string) (*relay.Relay, error) {
	r, err := relay.New(engine)
	if err != nil {
		return nil, err
	}
	log := &providerLog{relay: r}
	l.byPort.Store(r.Port(), log)
	r.Serve(map[string]relay.Handler{pulumirpc.Engine_Log_FullMethodName: log.receive})
	return r, nil
}

// at returns a log that nothing reaches if no relay has the port.
func (l *logRelays) at(port int) *providerLog {
	if log, found := l.byPort.LoadAndDelete(port); found {
		return log.(*providerLog)
	}
	return &providerLog{}
}

// A providerLog stands between a provider and the engine's log. It hides the secrets of the calls that are under way,
// which a bridge quotes in panics and in upgraders' errors. And it drops the errors of a question that the shim has
// asked on its own, if the engine's call then succeeds.
type providerLog struct {
	relay *relay.Relay
	// restarts is set if the provider is started again after a crash.
	restarts atomic.Bool

	mu sync.Mutex
	// config is the call that configured the provider.
	config *loggedCall
	calls  map[*loggedCall]bool
}

// A loggedCall is one call of the engine, which may lead to several of the provider.
type loggedCall struct {
	secrets func() secrets.Set
	// asked counts the provider's calls that are under way, by the resource that they are about.
	asked map[string]int
	held  []*pulumirpc.LogRequest
	// failed has the errors of the provider's calls that have failed.
	failed []*pulumirpc.LogRequest
}

type loggedCallKey struct{}

// begin notes a call of the engine. Give end whether it has failed.
func (l *providerLog) begin(ctx context.Context) (_ context.Context, end func(failed bool)) {
	call := &loggedCall{asked: map[string]int{}}
	call.secrets = sync.OnceValue(func() secrets.Set { return secrets.Of(propertiesIn(ctx)...).Values() })
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, configures := ctx.Value(requestKey{}).(*pulumirpc.ConfigureRequest); configures {
		l.config = call
	}
	if l.calls == nil {
		l.calls = map[*loggedCall]bool{}
	}
	l.calls[call] = true
	return context.WithValue(ctx, loggedCallKey{}, call), func(failed bool) {
		l.mu.Lock()
		delete(l.calls, call)
		lines := call.failed
		l.mu.Unlock()
		if failed {
			l.send(ctx, lines...)
		}
	}
}

// around wraps the way in which a provider is called.
func (l *providerLog) around(next relay.Around) relay.Around {
	return func(ctx context.Context, method string, req, resp proto.Message, send relay.Sender) (err error) {
		if about, is := req.(interface{ GetUrn() string }); is {
			end := l.ask(ctx, about.GetUrn())
			defer func() { end(err != nil || hasFailures(resp)) }()
		}
		if next == nil {
			return send(ctx, method, req, resp)
		}
		return next(ctx, method, req, resp, send)
	}
}

func hasFailures(resp proto.Message) bool {
	checked, _ := resp.(*pulumirpc.CheckResponse)
	return len(checked.GetFailures()) > 0
}

// ask notes a call of the provider. Give end whether it has failed.
func (l *providerLog) ask(ctx context.Context, urn string) (end func(failed bool)) {
	call, isLogged := ctx.Value(loggedCallKey{}).(*loggedCall)
	if !isLogged || urn == "" {
		return func(bool) {}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	call.asked[urn]++
	return func(failed bool) {
		l.mu.Lock()
		call.asked[urn]--
		held := call.held
		call.held = nil
		if failed {
			call.failed, held = append(call.failed, held...), nil
		}
		l.mu.Unlock()
		l.send(ctx, held...)
	}
}

func (l *providerLog) send(ctx context.Context, lines ...*pulumirpc.LogRequest) {
	for _, line := range lines {
		_, _ = pulumirpc.NewEngineClient(l.relay).Log(context.WithoutCancel(ctx), line) // the engine may have gone
	}
}

func (l *providerLog) receive(stream grpc.ServerStream) error {
	line := &pulumirpc.LogRequest{}
	if err := stream.RecvMsg(line); err != nil {
		return err
	}
	line.Message = l.secrets().Redact(line.GetMessage())
	if !l.hold(line) {
		l.send(stream.Context(), line)
	}
	return stream.SendMsg(&emptypb.Empty{})
}

func (l *providerLog) secrets() secrets.Set {
	l.mu.Lock()
	calls := append(slices.Collect(maps.Keys(l.calls)), l.config)
	l.mu.Unlock()
	all := secrets.Set{}
	for _, call := range calls {
		if call != nil {
			maps.Copy(all, call.secrets())
		}
	}
	return all
}

// hold keeps an error back until it is known whether the call that it belongs to fails.
func (l *providerLog) hold(line *pulumirpc.LogRequest) bool {
	// The relay ends with the provider, so its last words would be lost.
	if strings.HasPrefix(line.GetMessage(), "Bridged provider panic") && !l.restarts.Load() {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for call := range l.calls {
		if line.GetSeverity() == pulumirpc.LogSeverity_ERROR && call.asked[line.GetUrn()] > 0 {
			call.held = append(call.held, line)
			return true
		}
	}
	return false
}

// divert gives a provider the relay in a request that names the engine.
func (l *providerLog) divert(address *string) {
	if l.relay != nil && *address != "" {
		*address = l.relay.Address()
	}
}
