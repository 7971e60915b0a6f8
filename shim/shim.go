// Package shim is middleware for a Pulumi resource provider's gRPC server. It migrates stored state
// on its way to the provider, so that the first preview after an upgrade is right.
//
// [Wrap] and [UnaryServerInterceptor] guarantee that:
//
//  1. A program gets migrated outputs in the first preview, through an update that changes only state.
//  2. Migrating creates, updates, replaces and deletes nothing. It reads only for a refresh rule.
//  3. An upgrader never runs on state that it has upgraded.
//  4. State that cannot be migrated is an error, and stays as it was. What was secret stays secret.
//  5. Nothing of the shim's own is stored: the bare provider reads all that it writes.
//  6. With nothing to migrate the engine sees what it would see without the shim, apart from the
//     delete guard, and from secret marks that stay on outputs that may have moved.
//
// The environment variable STATESHIM_DISABLE turns parts off: "migrate", "guard", or both with a comma.
//
// This package knows no Terraform. Bridged providers use package provider.
package shim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/stateshim/stateshim/internal/catalog"
	"github.com/stateshim/stateshim/internal/guard"
	"github.com/stateshim/stateshim/internal/settings"
)

// Wrap puts the shim in front of a provider. It fails on a mistake in the rules or the options.
func Wrap(server pulumirpc.ResourceProviderServer, opts ...Option) (pulumirpc.ResourceProviderServer, error) {
	if server == nil {
		return nil, errors.New("stateshim: there is no provider to wrap")
	}
	s, err := newShim(opts)
	if err != nil {
		return nil, err
	}
	return &wrapped{ResourceProviderServer: server, shim: s}, nil
}

// UnaryServerInterceptor is [Wrap] for a provider that sets up its own gRPC server. Use one
// interceptor for one provider. Calls to other services pass through.
//
// It cannot see streams, so a List query reaches the provider with its secret marks.
func UnaryServerInterceptor(opts ...Option) (grpc.UnaryServerInterceptor, error) {
	s, err := newShim(opts)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
		server, isProvider := info.Server.(pulumirpc.ResourceProviderServer)
		if !isProvider || !strings.HasPrefix(info.FullMethod, "/"+pulumirpc.ResourceProvider_ServiceDesc.ServiceName+"/") {
			return handler(ctx, req)
		}
		return s.intercept(ctx, req, info.FullMethod, server, handler)
	}, nil
}

// shim is what lasts from call to call.
type shim struct {
	settings.Settings
	catalog   *catalog.Catalog
	migrating bool
	guarding  bool

	// marksSecrets is set once the shim has accepted secrets for a provider that does not.
	marksSecrets atomic.Bool
	handshook    atomic.Bool
	engine       engineLog
	ids          idChanges
	memory       memory

	member           *guard.Member
	providerResource atomic.Pointer[resource.URN]

	cancelMu  sync.Mutex
	cancelled chan struct{}
}

func newShim(opts []Option) (*shim, error) {
	s := &shim{migrating: true, guarding: true, cancelled: make(chan struct{})}
	for _, opt := range opts {
		opt(&s.Settings)
	}
	s.Timeout = cmp.Or(s.Timeout, 2*time.Minute)
	for part := range strings.SplitSeq(os.Getenv("STATESHIM_DISABLE"), ",") {
		switch strings.ToLower(strings.TrimSpace(part)) {
		case "migrate":
			s.migrating = false
		case "guard":
			s.guarding = false
		case "":
		default:
			return nil, fmt.Errorf("STATESHIM_DISABLE has %q; set it to migrate, guard, or migrate,guard", part)
		}
	}
	s.member = cmp.Or(s.Guard, &guard.Group{}).Join()
	var err error
	if s.catalog, err = s.Catalog(); err != nil {
		return nil, fmt.Errorf("stateshim: %w", err)
	}
	for token, entry := range s.catalog.Entries {
		if !entry.Rules.NeedsVersion() {
			continue
		}
		if current := s.schemaVersion(token); current != nil {
			if err := entry.Rules.CheckRelabels(*current, nil); err != nil {
				return nil, fmt.Errorf("stateshim: %s: %w", token, err)
			}
		}
	}
	return s, nil
}

// call is one request on its way through the shim.
type call struct {
	*shim
	ctx  context.Context
	next downstream
	// For a call about a resource:
	urn      resource.URN // as the engine knows it
	entry    catalog.Entry
	migrated *migration // the last that the call made or recalled
}

func (s *shim) intercept(
	ctx context.Context, req any, method string, server pulumirpc.ResourceProviderServer, handler grpc.UnaryHandler,
) (any, error) {
	c := &call{shim: s, ctx: ctx, next: downstream{shim: s, ctx: ctx, server: server, method: method, handler: handler}}
	if about, ok := req.(interface{ GetUrn() string }); ok {
		if c.urn = resource.URN(about.GetUrn()); c.urn.IsValid() {
			c.entry = s.catalog.Lookup(c.urn.Type())
		}
	}
	switch method {
	case pulumirpc.ResourceProvider_Handshake_FullMethodName:
		return c.handshake(req.(*pulumirpc.ProviderHandshakeRequest))
	case pulumirpc.ResourceProvider_Attach_FullMethodName:
		s.attach(req.(*pulumirpc.PluginAttach).GetAddress())
	case pulumirpc.ResourceProvider_Cancel_FullMethodName:
		s.cancel()
	}
	if s.guarding {
		return c.guarded(req)
	}
	return c.serve(req)
}

// serve migrates a request and delegates it.
func (c *call) serve(req any) (any, error) {
	if !c.migrating {
		return c.next.handler(c.ctx, req)
	}
	switch c.next.method {
	case pulumirpc.ResourceProvider_GetSchema_FullMethodName:
		return c.getSchema(req.(*pulumirpc.GetSchemaRequest))
	case pulumirpc.ResourceProvider_CheckConfig_FullMethodName:
		return c.checkConfig(req.(*pulumirpc.CheckRequest))
	case pulumirpc.ResourceProvider_DiffConfig_FullMethodName:
		return c.diffConfig(req.(*pulumirpc.DiffRequest))
	case pulumirpc.ResourceProvider_Configure_FullMethodName:
		return c.configure(req.(*pulumirpc.ConfigureRequest))
	case pulumirpc.ResourceProvider_Check_FullMethodName:
		return c.check(req.(*pulumirpc.CheckRequest))
	case pulumirpc.ResourceProvider_Diff_FullMethodName:
		return c.diff(req.(*pulumirpc.DiffRequest))
	case pulumirpc.ResourceProvider_Create_FullMethodName:
		return c.create(req.(*pulumirpc.CreateRequest))
	case pulumirpc.ResourceProvider_Read_FullMethodName:
		return c.read(req.(*pulumirpc.ReadRequest))
	case pulumirpc.ResourceProvider_Update_FullMethodName:
		return c.update(req.(*pulumirpc.UpdateRequest))
	case pulumirpc.ResourceProvider_Delete_FullMethodName:
		return c.delete(req.(*pulumirpc.DeleteRequest))
	case pulumirpc.ResourceProvider_Invoke_FullMethodName:
		return c.next.invoke(req.(*pulumirpc.InvokeRequest))
	case pulumirpc.ResourceProvider_Construct_FullMethodName:
		if c.marksSecrets.Load() {
			// The engine's own refusal, which it no longer knows to make.
			return nil, errors.New("plugins that can construct components must support secrets")
		}
	}
	return c.next.handler(c.ctx, req)
}
