package host

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/secrets"
)

// A reviver keeps a provider's crash from the engine, in a preview, where calls can be repeated. Each call that a
// crash broke off is made again, alone, on a new process. Only one that kills that too fails.
type reviver struct {
	relay   *relay.Relay
	restart restarter

	// turn is held alone to restart the process and to repeat a call.
	turn sync.RWMutex
	// starts counts restarts, and lost is set once one has failed. Both belong to turn.
	starts int
	lost   error
	// isBroken is set when a call to the present process has been broken off.
	isBroken atomic.Bool

	mu    sync.Mutex
	setup []setupCall
}

// A setupCall is one that a new process must get too.
type setupCall struct {
	ctx    context.Context
	method string
	req    proto.Message
}

var setupMethods = []string{"Handshake", "Parameterize", "Attach", "CheckConfig", "CheckConfig2", "Configure"}

func mayHaveDied(err error) bool { return status.Code(err) == codes.Unavailable }

func (r *reviver) call(ctx context.Context, method string, req, resp proto.Message, send relay.Sender) error {
	name := path.Base(method)
	if name == "Cancel" {
		return send(ctx, method, req, resp)
	}
	attempt := func() error {
		err := send(ctx, method, req, resp)
		if err == nil && slices.Contains(setupMethods, name) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.setup = append(r.setup, setupCall{context.WithoutCancel(ctx), method, proto.Clone(req)})
		}
		return err
	}
	// These register resources, which can be done only once, and may wait for other calls to this provider.
	once := name == "Construct" || name == "Call"

	var err error
	r.turn.RLock()
	starts := r.starts
	if once {
		r.turn.RUnlock()
		err = attempt()
	} else {
		if err = attempt(); mayHaveDied(err) {
			r.isBroken.Store(true)
		}
		r.turn.RUnlock()
	}
	if !mayHaveDied(err) {
		return err
	}

	r.turn.Lock()
	defer r.turn.Unlock()
	// Another call may have killed the new process too, while this one waited for its turn.
	if wasBroken := r.isBroken.Swap(false); r.lost == nil && (r.starts == starts || wasBroken) {
		crash := r.revive(ctx, send)
		if crash == nil {
			return err
		} else if once {
			return crash
		}
	}
	switch {
	case r.lost != nil:
		return r.lost
	case once:
		return status.Error(codes.Unknown, crashed)
	}
	if err = attempt(); mayHaveDied(err) {
		if crash := r.revive(ctx, send); crash != nil {
			return crash
		}
	}
	return err
}

const crashed = "the provider crashed"

// revive replaces a process that has died, and returns the error that tells of its death. It returns nil if the
// process lives.
func (r *reviver) revive(ctx context.Context, send relay.Sender) error {
	done, err := r.restart()
	if err != nil {
		r.lost = status.Errorf(codes.Unknown, "%s, and %v", crashed, err)
		return r.lost
	} else if done.Alive {
		return nil
	}
	r.starts++
	r.mu.Lock()
	setup := slices.Clone(r.setup)
	r.mu.Unlock()
	given := propertiesIn(ctx)
	for _, call := range setup {
		given = append(given, propertiesIn(call.ctx)...)
	}
	hidden := secrets.Of(given...)
	cause, _, _ := strings.Cut(hidden.Redact(done.Cause), "\n")
	cause, _, _ = strings.Cut(cause, " [recovered")

	if err := r.setUp(done.Port, setup, send); err != nil {
		// Any resource may get this error, and the cause may hold the secrets of another.
		r.lost = status.Errorf(codes.Unknown, "%s, and %s", crashed, hidden.Redact(err.Error()))
	}
	return status.Errorf(codes.Unknown, "%s: %s", crashed, cause)
}

func (r *reviver) setUp(port int, setup []setupCall, send relay.Sender) error {
	if port == 0 {
		return errors.New("did not start again")
	}
	r.relay.Retarget(loopback(port))
	for _, call := range setup {
		if err := send(call.ctx, call.method, call.req, &emptypb.Empty{}); err != nil {
			return fmt.Errorf("then failed in %s: %s", path.Base(call.method), status.Convert(err).Message())
		}
	}
	return nil
}

type requestKey struct{}

// withRequest notes the engine's own request, since what reaches a provider may have lost its secret marks.
func withRequest(ctx context.Context, req any) context.Context {
	return context.WithValue(ctx, requestKey{}, req)
}

// propertiesIn returns the inputs, outputs or config of the request that ctx belongs to.
func propertiesIn(ctx context.Context) (all []resource.PropertyMap) {
	req, found := ctx.Value(requestKey{}).(proto.Message)
	if !found {
		return nil
	}
	req.ProtoReflect().Range(func(_ protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		if message, is := v.Interface().(protoreflect.Message); is {
			if fields, is := message.Interface().(*structpb.Struct); is {
				properties, _ := rpc.Decode(fields) // the shim refuses what it cannot read
				all = append(all, properties)
			}
		}
		return true
	})
	return all
}
