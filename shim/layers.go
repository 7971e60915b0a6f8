package shim

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/guard"
	"github.com/stateshim/stateshim/internal/migration"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/ruleset"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/migrate"
)

// buildLayers builds the layers: engine -> guard -> migration -> secrets adapter -> provider.
func buildLayers(provider pulumirpc.ResourceProviderServer, opts []Option) (pulumirpc.ResourceProviderServer, error) {
	var s settings.Settings
	for _, opt := range opts {
		opt(&s)
	}
	migrating, guarding, err := enabledLayers()
	if err != nil {
		return nil, err
	}
	options := s.Options
	options.Upgrader, options.Timeout = s.Upgraders(), cmp.Or(s.Timeout, 2*time.Minute)
	options.LegacyDiff = options.LegacyDiff || env.EnableLegacyDiff.Value()

	process := s.Process
	if process == nil { // only `stateshim run` supplies one
		rules, err := s.Rules()
		if err == nil {
			err = checkRelabels(rules, options.Upgrader)
		}
		if err != nil {
			return nil, fmt.Errorf("stateshim: %w", err)
		}
		process = &operation.Process{Observe: s.Observe, Log: s.Log}
		process.Rules.Store(rules)
	}

	// top is the outermost layer so far. The guard also gets provider, to ask it about state that is
	// already migrated.
	top, migrator := provider, guard.Migrator(guard.Unmigrated{})
	if migrating {
		provider = secrets.NewAdapter(provider)
		layer := migration.New(process, provider, options)
		if top, migrator = layer, layer; s.InPlaceOfGuard != nil {
			top, guarding = s.InPlaceOfGuard(layer), false
		}
	}
	if guarding {
		top = guard.New(process, top, provider, migrator)
	}
	return front{ResourceProviderServer: top, process: process, linked: migrating && s.Process == nil}, nil
}

func enabledLayers() (migrating, guarding bool, err error) {
	migrating, guarding = true, true
	for part := range strings.SplitSeq(os.Getenv("STATESHIM_DISABLE"), ",") {
		switch strings.ToLower(strings.TrimSpace(part)) {
		case "migrate":
			migrating = false
		case "guard":
			guarding = false
		case "":
		default:
			return false, false, fmt.Errorf("STATESHIM_DISABLE has %q; set it to migrate, guard, or migrate,guard",
				part)
		}
	}
	return migrating, guarding, nil
}

// checkRelabels refuses a schemaVersion rule that would have upgraders run twice.
func checkRelabels(rules *ruleset.Index, upgrader migration.Upgrader) error {
	for token, entry := range rules.Entries {
		if !entry.Rules.NeedsVersion() {
			continue
		}
		urn := resource.NewURN("", "", "", token, "")
		if current, known := upgrader.SchemaVersion(context.Background(), urn, migrate.State{}); known {
			if err := entry.Rules.CheckRelabels(current, nil); err != nil {
				return fmt.Errorf("%s: %w", token, err)
			}
		}
	}
	return nil
}

// A front wraps the top layer. It tells the process when an engine attaches or cancels. Where the shim is linked, it
// also tells a command in front of the provider what the protocol has no field for.
type front struct {
	pulumirpc.ResourceProviderServer
	process *operation.Process
	// linked means that the shim migrates from inside the provider. Configure says so in a header, so that
	// `stateshim run` does not run the upgraders too.
	linked bool
}

func (f front) Handshake(
	ctx context.Context, req *pulumirpc.ProviderHandshakeRequest,
) (*pulumirpc.ProviderHandshakeResponse, error) {
	f.process.Attach(req.GetEngineAddress())
	return f.ResourceProviderServer.Handshake(ctx, req)
}

func (f front) Attach(ctx context.Context, req *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	f.process.Attach(req.GetAddress())
	return f.ResourceProviderServer.Attach(ctx, req)
}

func (f front) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	if f.linked {
		_ = grpc.SetHeader(ctx, metadata.Pairs(settings.LinkedHeader, "true")) // it fails if this is no gRPC call
	}
	return f.ResourceProviderServer.Configure(ctx, req)
}

func (f front) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	resp, err := f.ResourceProviderServer.Diff(ctx, req)
	if !f.linked || err != nil {
		return resp, err
	}
	step := f.process.Operation().Record(resource.URN(req.GetUrn())).Step
	if step.StateOnly != nil {
		_ = grpc.SetHeader(ctx, metadata.Pairs(settings.StateOnlyHeader, "true"))
	}
	if !step.RealChange && step.ID != "" && step.ID != req.GetId() {
		_ = grpc.SetHeader(ctx, metadata.Pairs(settings.IDHeader, step.ID))
	}
	return resp, nil
}

func (f front) Cancel(ctx context.Context, req *emptypb.Empty) (*emptypb.Empty, error) {
	f.process.Cancel()
	return f.ResourceProviderServer.Cancel(ctx, req)
}
